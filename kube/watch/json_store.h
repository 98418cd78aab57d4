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
#include "kube/watch/set_aside.h"

namespace plimsoll::kube {

// Keeps what its reader needs of each object. One thread writes, and any number read.
template <typename Value>
class JsonStore final : public JsonSink {
 public:
  using Pointer = std::shared_ptr<const Value>;
  // Gives nothing for an object that is of no interest.
  using Reader = std::function<std::optional<Value>(const ApiJson&)>;

  // An object that `check` refuses is reported to `set_aside`. The reader still decides what is
  // kept.
  using Check = std::function<absl::Status(const ApiJson&)>;

  explicit JsonStore(Reader read) : JsonStore(std::move(read), nullptr, {"", nullptr}) {}
  JsonStore(Reader read, Check check, SetAsideTable set_aside)
      : read_(std::move(read)), check_(std::move(check)), set_aside_(std::move(set_aside)) {}

  bool HasSynced() const {
    const std::lock_guard lock(mutex_);
    return synced_;
  }

  // Null if there is none.
  Pointer Find(const std::string& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : found->second;
  }

  // In order of key.
  std::vector<Pointer> All() const {
    const std::lock_guard lock(mutex_);
    std::vector<Pointer> all;
    all.reserve(values_.size());
    for (const auto& [key, value] : values_) all.push_back(value);
    return all;
  }

  void StartList() override {
    listed_.clear();
    set_aside_.StartList();
  }
  void AddToList(const std::string& key, const ApiJson& object) override {
    if (Pointer value = Read(object)) listed_[key] = std::move(value);
    if (const auto odd = FaultOf(object)) set_aside_.AddToList(key, *odd);
  }
  void FinishList() override {
    set_aside_.FinishList();
    const std::lock_guard lock(mutex_);
    values_ = std::exchange(listed_, {});
    synced_ = true;
  }
  void Put(const std::string& key, const ApiJson& object) override {
    const auto odd = FaultOf(object);
    odd ? set_aside_.Put(key, *odd) : set_aside_.Erase(key);
    Pointer value = Read(object);
    const std::lock_guard lock(mutex_);
    if (value) {
      values_[key] = std::move(value);
    } else {
      values_.erase(key);
    }
  }
  void Erase(const std::string& key) override {
    set_aside_.Erase(key);
    const std::lock_guard lock(mutex_);
    values_.erase(key);
  }

 private:
  Pointer Read(const ApiJson& object) const {
    std::optional<Value> value = read_(object);
    return value ? std::make_shared<const Value>(*std::move(value)) : nullptr;
  }

  std::optional<internal::SetAside> FaultOf(const ApiJson& object) const {
    const absl::Status status = check_ ? check_(object) : absl::OkStatus();
    if (status.ok()) return std::nullopt;
    return internal::SetAside{.why = std::string(status.message())};
  }

  const Reader read_;
  const Check check_;
  SetAsideTable set_aside_;
  std::map<std::string, Pointer> listed_;
  mutable std::mutex mutex_;
  std::map<std::string, Pointer> values_;
  bool synced_ = false;
};

}  // namespace plimsoll::kube
