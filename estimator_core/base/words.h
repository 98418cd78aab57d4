#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"

namespace plimsoll {

// Such as "1 pod" or "2 pods".
inline std::string Counted(int64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace plimsoll
