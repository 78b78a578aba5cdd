// What the two forms of every operation share.
#pragma once

#include <sheaf/sheaf.h>

#include <algorithm>
#include <initializer_list>

#include "core/tensor/output.h"
#include "core/threads/float_mode.h"
#include "handles.h"
#include "status.h"

namespace sheaf::capi {

// An output argument is a tensor in the _into form, and a place for a new one in the allocating form.
inline Output output_for(sheaf_tensor* given) { return Output(unwrap(given)); }
inline Output output_for(sheaf_tensor** place) { return Output(place != nullptr); }

inline void clear(sheaf_tensor* /*given*/) {}
inline void clear(sheaf_tensor** place) {
  if (place != nullptr) *place = nullptr;
}

inline void check_distinct(std::initializer_list<sheaf_tensor*> /*given*/) {}
inline void check_distinct(std::initializer_list<sheaf_tensor**> places) {
  for (sheaf_tensor** place : places) {
    if (place != nullptr && std::count(places.begin(), places.end(), place) > 1) {
      fail(SHEAF_ERROR_ARGUMENT, "outputs: expected a place for each handle, got one place twice");
    }
  }
}

inline void hand_over(Output& /*output*/, sheaf_tensor* /*given*/) {}
inline void hand_over(Output& output, sheaf_tensor** place) {
  if (place != nullptr) *place = wrap(output.release());
}

// Calls `operation` with an Output for each of `arguments`.
template <class Operation, class... Arguments>
sheaf_status run(const char* function, const Operation& operation, Arguments... arguments) noexcept {
  (clear(arguments), ...);
  return guarded(function, [&] {
    check_distinct({arguments...});
    const DefaultFloatMode mode;
    [&](auto... outputs) {
      operation(outputs...);
      (hand_over(outputs, arguments), ...);
    }(output_for(arguments)...);
  });
}

// As `run`, for the core functions of the form (context, a, flags, outputs...).
template <class Operation, class... Arguments>
sheaf_status run_on_matrices(const char* function, const Operation& operation, const sheaf_context* context,
                             const sheaf_tensor* a, uint32_t flags, Arguments... arguments) noexcept {
  return run(
      function, [&](auto&... outputs) { operation(settings(context), input("a", a), flags, outputs...); },
      arguments...);
}

}  // namespace sheaf::capi
