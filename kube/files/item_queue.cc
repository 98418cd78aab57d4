#include "kube/files/item_queue.h"

#include "estimator_core/base/errors.h"

namespace plimsoll::kube {

absl::Status ItemQueue::Add(const YamlNode& item, const YamlNode& list) {
  filling_->items.push_back(&item);
  filling_->list = &list;
  if (filling_->arena.size() < kBatchBytes) return absl::OkStatus();
  if (!visitor_.joinable())
    visitor_ = std::jthread([this](const std::stop_token& stop) { VisitFullBatches(stop); });
  std::unique_lock lock(mutex_);
  filling_ = &ring_[++filled_ % kBatches];
  changed_.notify_all();
  changed_.wait(lock, [&] { return filled_ - visited_ < kBatches || !status_.ok(); });
  return status_;
}

absl::Status ItemQueue::Drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return filled_ == visited_ || !status_.ok(); });
  if (status_.ok()) status_ = Visit(*filling_);
  return status_;
}

absl::Status ItemQueue::Visit(Batch& batch) const {
  for (const YamlNode* item : batch.items) PLIMSOLL_RETURN_IF_ERROR(visit_(*item, batch.list));
  batch.items.clear();
  batch.arena.Clear();
  return absl::OkStatus();
}

void ItemQueue::VisitFullBatches(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return visited_ < filled_; }) && status_.ok()) {
    Batch& batch = ring_[visited_ % kBatches];
    lock.unlock();
    const absl::Status status = Visit(batch);
    lock.lock();
    status_ = status;
    ++visited_;
    changed_.notify_all();
  }
}

}  // namespace plimsoll::kube
