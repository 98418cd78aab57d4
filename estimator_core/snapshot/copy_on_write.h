// Values that the writer shares with published snapshots until it changes them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "absl/strings/string_view.h"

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

// A copy-on-write map in shards, so that a change copies a small part of it.
template <typename Value, typename Key = std::string>
class SharedMap {
  using KeyView = std::conditional_t<std::is_same_v<Key, std::string>, absl::string_view, Key>;

 public:
  // Null if absent.
  const Value* Find(KeyView key) const {
    const Shard& shard = *(*shards_)[ShardOf(key)];
    const auto entry = shard.find(key);
    return entry == shard.end() ? nullptr : &entry->second;
  }

  // Calls visit(value) in no particular order.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (const auto& shard : *shards_) {
      for (const auto& entry : *shard) visit(entry.second);
    }
  }

  // Adds an empty value if absent.
  Value& Edit(Epoch now, KeyView key) { return EditShard(now, key)[key]; }
  void Erase(Epoch now, KeyView key) { EditShard(now, key).erase(key); }

 private:
  using Shard = absl::flat_hash_map<Key, Value>;
  static constexpr int kShardBits = 6;

  // The top bits, because the shard's own table uses the low ones.
  static size_t ShardOf(KeyView key) {
    return absl::Hash<KeyView>()(key) >> (8 * sizeof(size_t) - kShardBits);
  }
  Shard& EditShard(Epoch now, KeyView key) { return shards_.Edit(now)[ShardOf(key)].Edit(now); }

  CopyOnWrite<std::array<CopyOnWrite<Shard>, 1 << kShardBits>> shards_;
};

}  // namespace plimsoll
