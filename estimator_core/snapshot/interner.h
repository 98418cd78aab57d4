#pragma once

#include <cstddef>
#include <utility>

#include "absl/container/node_hash_map.h"

namespace plimsoll {

// Keeps one copy of each distinct value, and frees it when its last Ref goes. For one thread; it
// must outlive its Refs.
template <typename T>
class Interner {
  struct Usage {
    Interner* interner = nullptr;
    size_t refs = 0;
  };
  using Entry = std::pair<const T, Usage>;

 public:
  // The size of a pointer. Two are equal when their values are.
  class Ref {
   public:
    Ref() = default;
    Ref(const Ref& other) : Ref(other.entry_) {}
    Ref(Ref&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
    Ref& operator=(Ref other) noexcept {
      std::swap(entry_, other.entry_);
      return *this;
    }
    ~Ref() {
      if (entry_ == nullptr || --entry_->second.refs > 0) return;
      auto& entries = entry_->second.interner->entries_;
      entries.erase(entries.find(entry_->first));
    }

    explicit operator bool() const { return entry_ != nullptr; }
    const T& operator*() const { return entry_->first; }
    const T* operator->() const { return &entry_->first; }
    bool operator==(const Ref&) const = default;

   private:
    friend class Interner;
    explicit Ref(Entry* entry) : entry_(entry) {
      if (entry_ != nullptr) ++entry_->second.refs;
    }

    Entry* entry_ = nullptr;
  };

  Interner() = default;
  Interner(const Interner&) = delete;
  Interner& operator=(const Interner&) = delete;

  Ref Intern(const T& value) { return Ref(&*entries_.try_emplace(value, Usage{this}).first); }
  size_t size() const { return entries_.size(); }

 private:
  absl::node_hash_map<T, Usage> entries_;
};

template <typename T>
using Interned = typename Interner<T>::Ref;

}  // namespace plimsoll
