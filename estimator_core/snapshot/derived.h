#pragma once

#include <mutex>

#include "absl/functional/function_ref.h"

namespace plimsoll {

// What calls work out from one published snapshot and then share. A copy starts afresh.
template <typename T>
class Derived {
 public:
  Derived() = default;
  Derived(const Derived& /*other*/) {}

  const T& Get(absl::FunctionRef<T()> work_out) const {
    std::call_once(once_, [&] { value_ = work_out(); });
    return value_;
  }

 private:
  mutable std::once_flag once_;
  mutable T value_;
};

}  // namespace plimsoll
