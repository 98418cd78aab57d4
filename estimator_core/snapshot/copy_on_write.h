// Values that the writer shares with published snapshots until it changes them.
#pragma once

#include <cstdint>
#include <memory>

namespace plimsoll {

// Counts the snapshots published so far. What was made in an earlier epoch may have readers.
enum class Epoch : uint64_t {};

// Starts as an empty T, which takes no memory. Copies share their value.
template <typename T>
class CopyOnWrite {
 public:
  const T& operator*() const {
    static const T* const kEmpty = new T();
    return value_ ? *value_ : *kEmpty;
  }
  const T* operator->() const { return &**this; }

  // For the writer only. Copies the value at most once an epoch.
  T& Edit(Epoch now) {
    if (!value_ || made_in_ != now) {
      value_ = std::make_shared<T>(**this);
      made_in_ = now;
    }
    return *value_;
  }

 private:
  std::shared_ptr<T> value_;
  Epoch made_in_{};
};

}  // namespace plimsoll
