#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "kube/files/yaml_reader.h"

namespace plimsoll::kube {

// Visits the entries of a document's `items` in order, a batch at a time. Full batches are visited
// on another thread while the next are parsed, since the two take about equally long.
class ItemQueue {
 public:
  explicit ItemQueue(YamlVisitor visit) : visit_(visit) {}

  // Where the next item's tree is to be built.
  NodeArena& arena() { return filling_->arena; }

  // An error is that of an earlier item's visit. No later item is visited.
  absl::Status Add(const YamlNode& item, const YamlNode& list);
  // Returns once all items have been visited.
  absl::Status Drain();

 private:
  static constexpr size_t kBatchBytes = size_t{384} << 10;
  static constexpr size_t kBatches = 8;

  struct Batch {
    // With room for the item that fills it.
    NodeArena arena{kBatchBytes + NodeArena::kUsualObject};
    std::vector<const YamlNode*> items;
    const YamlNode* list = nullptr;
  };

  absl::Status Visit(Batch& batch) const;
  void VisitFullBatches(const std::stop_token& stop);

  const YamlVisitor visit_;
  std::array<Batch, kBatches> ring_;
  Batch* filling_ = ring_.data();

  // Guards the two counts of batches and the status.
  std::mutex mutex_;
  std::condition_variable_any changed_;
  size_t filled_ = 0;
  size_t visited_ = 0;
  absl::Status status_;
  // Starts with the first full batch.
  std::jthread visitor_;
};

}  // namespace plimsoll::kube
