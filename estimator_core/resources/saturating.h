// The overflow policy: wide arithmetic inside, one clamp at the edge. Two amounts that both
// saturated compare equal, which takes more than 2^63 bytes or millicores.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "absl/numeric/int128.h"

namespace plimsoll {

// The largest count that an answer can carry. It also stands for "no limit".
inline constexpr int32_t kMaxCount = std::numeric_limits<int32_t>::max();
inline constexpr int64_t kMaxAmount = std::numeric_limits<int64_t>::max();

inline int64_t ClampToAmount(absl::int128 value) {
  return static_cast<int64_t>(std::clamp<absl::int128>(value, 0, kMaxAmount));
}

inline int32_t ClampToCount(absl::int128 value) {
  return static_cast<int32_t>(std::clamp<absl::int128>(value, 0, kMaxCount));
}

}  // namespace plimsoll
