#pragma once

#include <functional>
#include <string>
#include <utility>

#include "absl/container/btree_map.h"

namespace plimsoll {

// The writer's records of one kind, by key. A list fills a second table, which takes the place of
// the first only when it is complete.
template <typename Record>
class ObjectTable {
 public:
  // Called for each real change. `before` is null for a new record, `after` for a deleted one.
  using OnChange =
      std::function<void(const std::string& key, const Record* before, const Record* after)>;

  explicit ObjectTable(OnChange on_change) : on_change_(std::move(on_change)) {}

  void Put(std::string key, Record record) {
    Report(key, record);
    current_.insert_or_assign(std::move(key), std::move(record));
  }

  void Erase(const std::string& key) {
    const auto entry = current_.find(key);
    if (entry == current_.end()) return;
    on_change_(key, &entry->second, nullptr);
    current_.erase(entry);
  }

  void StartList() { listed_.clear(); }

  void AddToList(std::string key, Record record) {
    listed_.insert_or_assign(std::move(key), std::move(record));
  }

  void FinishList() {
    for (const auto& [key, record] : current_) {
      if (!listed_.contains(key)) on_change_(key, &record, nullptr);
    }
    for (const auto& [key, record] : listed_) Report(key, record);
    current_.swap(listed_);
    listed_.clear();
  }

 private:
  void Report(const std::string& key, const Record& after) {
    const auto before = current_.find(key);
    if (before == current_.end()) {
      on_change_(key, nullptr, &after);
    } else if (before->second != after) {
      on_change_(key, &before->second, &after);
    }
  }

  OnChange on_change_;
  // Ordered, so that equal lists give nodes equal slots and so equal packings.
  absl::btree_map<std::string, Record> current_;
  absl::btree_map<std::string, Record> listed_;
};

}  // namespace plimsoll
