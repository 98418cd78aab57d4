#pragma once

#include <gmock/gmock.h>

#include <string>

#include "absl/status/statusor.h"

namespace plimsoll::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

MATCHER_P(Gives, value, "") {
  if (!arg.ok()) {
    *result_listener << arg.status();
    return false;
  }
  *result_listener << "gives " << testing::PrintToString(*arg);
  return testing::ExplainMatchResult(value, *arg, result_listener);
}

MATCHER_P2(Fails, code, words, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).code() == code &&
         std::string(StatusOf(arg).message()).find(words) != std::string::npos;
}

inline auto IsInvalid(const std::string& words) {
  return Fails(absl::StatusCode::kInvalidArgument, words);
}

}  // namespace plimsoll::test
