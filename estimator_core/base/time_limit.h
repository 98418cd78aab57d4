#pragma once

#include <functional>

namespace plimsoll::internal {

// For a search that gives its best answer so far when its time is up, as a deadline does not. The
// function says what share of that time has passed.
using TimeUsed = std::function<double()>;

}  // namespace plimsoll::internal
