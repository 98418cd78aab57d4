#pragma once

#include <cstdint>
#include <functional>
#include <iterator>
#include <string>
#include <utility>

#include "absl/container/btree_map.h"

namespace plimsoll {

// The writer's records of one kind, by key. A list takes effect only when it is complete. Until
// then it marks the records that it confirms, and keeps aside only those that differ.
template <typename Record>
class ObjectTable {
 public:
  // Called for each real change. `before` is null for a new record, `after` for a deleted one.
  using OnChange =
      std::function<void(const std::string& key, const Record* before, const Record* after)>;

  explicit ObjectTable(OnChange on_change) : on_change_(std::move(on_change)) {}

  bool empty() const { return current_.empty(); }

  void Put(std::string key, Record record) { Store(std::move(key), std::move(record)); }

  void Erase(const std::string& key) {
    if (const auto entry = current_.find(key); entry != current_.end()) Erase(entry);
  }

  // No Put or Erase may come between a list's first record and its end.
  void StartList() {
    ++list_;
    differing_.clear();
  }

  void AddToList(std::string key, Record record) {
    const auto entry = current_.find(key);
    if (entry != current_.end()) entry->second.in_list = list_;
    if (entry != current_.end() && entry->second.record == record) {
      differing_.erase(key);
    } else {
      differing_.insert_or_assign(std::move(key), Entry{std::move(record)});
    }
  }

  // As AddToList, but it takes effect now.
  void AddAtOnce(std::string key, Record record) {
    differing_.erase(key);
    Store(std::move(key), std::move(record)).in_list = list_;
  }

  void FinishList() {
    for (auto entry = current_.begin(); entry != current_.end();)
      entry = entry->second.in_list == list_ ? std::next(entry) : Erase(entry);
    if (current_.empty()) {
      current_.swap(differing_);
      for (const auto& [key, entry] : current_) on_change_(key, nullptr, &entry.record);
    }
    for (auto& [key, entry] : differing_) Put(key, std::move(entry.record));
    StartList();
  }

 private:
  struct Entry {
    Record record;
    // The number of the last list that had it.
    uint64_t in_list = 0;
  };
  // Ordered, so that equal lists give nodes equal slots and so equal packings.
  using Entries = absl::btree_map<std::string, Entry>;

  Entry& Store(std::string&& key, Record&& record) {
    const auto [entry, is_new] = current_.try_emplace(std::move(key));
    Record& stored = entry->second.record;
    if (is_new || stored != record) {
      on_change_(entry->first, is_new ? nullptr : &stored, &record);
      stored = std::move(record);
    }
    return entry->second;
  }

  typename Entries::iterator Erase(typename Entries::iterator entry) {
    on_change_(entry->first, &entry->second.record, nullptr);
    return current_.erase(entry);
  }

  OnChange on_change_;
  Entries current_;
  Entries differing_;
  uint64_t list_ = 1;
};

}  // namespace plimsoll
