#pragma once

#include <cstdint>
#include <string>

#include "estimator_core/model/reason.h"

namespace plimsoll::internal {

// The domain that comes nearest to holding one more group of a gang.
struct ClosestDomain {
  // Such as "example.com/rack=r1".
  std::string domain;
  // The group's pods, and how many of them the domain has room for.
  int64_t pods = 0;
  int64_t room_for = 0;
  Reason lacks;
};

}  // namespace plimsoll::internal
