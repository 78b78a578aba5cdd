#pragma once

#include <sheaf/sheaf.h>

#include <string>

namespace sheaf::test {

// A call's outcome as "SHAPE sheaf_det: a: expected ...", so that one comparison checks status and message.
inline std::string refusal(sheaf_status status) {
  if (status == SHEAF_OK) return "accepted";
  return std::string(sheaf_status_name(status)).substr(sizeof "SHEAF_ERROR") + " " + sheaf_last_error();
}

}  // namespace sheaf::test
