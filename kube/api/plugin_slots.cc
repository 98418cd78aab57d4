#include "kube/api/plugin_slots.h"

#include <algorithm>
#include <set>

namespace plimsoll::kube {

std::list<PluginSlots::Asker>::iterator PluginSlots::NextInLine() {
  std::set<std::string> busy;
  for (const Asker& asker : askers_) {
    if (asker.is_running) busy.insert(asker.cluster);
  }
  return std::ranges::find_if(askers_,
                              [&](const Asker& asker) { return !busy.contains(asker.cluster); });
}

PluginSlots::Slot::Slot(PluginSlots& slots, std::string cluster, const std::stop_token& stop)
    : slots_(slots) {
  std::unique_lock lock(slots_.mutex_);
  self_ = slots_.askers_.insert(slots_.askers_.end(), {std::move(cluster)});
  self_->is_running = slots_.changed_.wait(
      lock, stop, [&] { return slots_.running_ < slots_.most_ && slots_.NextInLine() == self_; });
  if (self_->is_running) ++slots_.running_;
  slots_.changed_.notify_all();
}

PluginSlots::Slot::~Slot() {
  const std::lock_guard lock(slots_.mutex_);
  if (self_->is_running) --slots_.running_;
  slots_.askers_.erase(self_);
  slots_.changed_.notify_all();
}

bool PluginSlots::Slot::IsWanted() const {
  const std::lock_guard lock(slots_.mutex_);
  return slots_.running_ == slots_.most_ && slots_.NextInLine() != slots_.askers_.end();
}

}  // namespace plimsoll::kube
