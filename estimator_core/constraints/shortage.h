#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/resources/resource_list.h"

namespace plimsoll {

// Before a driver's name, it makes a resource of its attach limit. No real one's name has a space.
inline constexpr absl::string_view kVolumesOf = "volumes of ";

// Says that a resource of a footprint runs out.
inline Reason ShortageOf(const std::string& resource) {
  absl::string_view driver = resource;
  if (absl::ConsumePrefix(&driver, kVolumesOf)) {
    return {"attachLimit", std::string(driver), absl::StrCat("the attach limit of ", driver)};
  }
  return {"resource", resource,
          resource == kPods ? "free pod slots (pods)" : absl::StrCat("free ", resource)};
}

}  // namespace plimsoll
