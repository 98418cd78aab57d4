#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kube/watch/json_collection.h"

namespace plimsoll::kube {

// Keeps what its reader needs of each object. One thread writes, and any number read.
template <typename Value>
class JsonStore final : public JsonSink {
 public:
  using Pointer = std::shared_ptr<const Value>;
  // Gives nothing for an object that is of no interest.
  using Reader = std::function<std::optional<Value>(const ApiJson&)>;

  explicit JsonStore(Reader read) : read_(std::move(read)) {}

  bool HasSynced() const {
    const std::lock_guard lock(mutex_);
    return synced_;
  }

  // In order of key.
  std::vector<Pointer> All() const {
    const std::lock_guard lock(mutex_);
    std::vector<Pointer> all;
    all.reserve(values_.size());
    for (const auto& [key, value] : values_) all.push_back(value);
    return all;
  }

  void StartList() override { listed_.clear(); }
  void AddToList(const std::string& key, const ApiJson& object) override {
    if (Pointer value = Read(object)) listed_[key] = std::move(value);
  }
  void FinishList() override {
    const std::lock_guard lock(mutex_);
    values_ = std::exchange(listed_, {});
    synced_ = true;
  }
  void Put(const std::string& key, const ApiJson& object) override {
    Pointer value = Read(object);
    if (!value) return Erase(key);
    const std::lock_guard lock(mutex_);
    values_[key] = std::move(value);
  }
  void Erase(const std::string& key) override {
    const std::lock_guard lock(mutex_);
    values_.erase(key);
  }

 private:
  Pointer Read(const ApiJson& object) const {
    std::optional<Value> value = read_(object);
    return value ? std::make_shared<const Value>(*std::move(value)) : nullptr;
  }

  const Reader read_;
  std::map<std::string, Pointer> listed_;
  mutable std::mutex mutex_;
  std::map<std::string, Pointer> values_;
  bool synced_ = false;
};

}  // namespace plimsoll::kube
