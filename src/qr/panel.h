#pragma once

#include "blocked/padded.h"

namespace sheaf::blocked {

// Householder QR of a padded matrix of at most kPanel columns, and no fewer rows. Leaves R on and above the
// diagonal, and below it the tails of the reflectors (blocked/householder.h).
template <class T>
void reflect_panel(const Matrix<T>& panel, T* heads, T* taus);

}  // namespace sheaf::blocked
