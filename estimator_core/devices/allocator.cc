#include "estimator_core/devices/allocator.h"

#include <algorithm>

#include "estimator_core/devices/capacity.h"

namespace plimsoll::internal {

DeviceAllocator::Result DeviceAllocator::Allocate(const DeviceDemand& demand, uint64_t skipped,
                                                  const Node& node, std::vector<Pick>& picks) {
  demand_ = &demand;
  skipped_ = skipped;
  node_ = node;
  picks_ = &picks;
  first_pick_ = picks.size();
  steps_left_ = times_given_up_ < kTimesToGiveUp ? kMostSteps : kMostSteps / 100;
  result_ = {};
  candidates_.clear();
  values_.resize(std::max(values_.size(), demand.constraints.size()));
  for (std::vector<int32_t>& each : values_) each.clear();

  if (!HasErrorAtStart() && !IsHopeless()) FromRequest(0);
  for (const Holding& each : passed_over_) index_.DrawCounters(each, -1, cells_);
  passed_over_.clear();
  if (result_.type == Result::Type::kGaveUp) ++times_given_up_;
  const bool is_allocated = result_.type == Result::Type::kAllocated;
  for (const Pick& pick : absl::MakeConstSpan(picks).subspan(first_pick_)) {
    if (pick.is_admin || !is_allocated) index_.Hold(pick.holding, -1, cells_);
  }
  if (!is_allocated) picks.resize(first_pick_);
  return result_;
}

bool DeviceAllocator::End(Result::Type type, size_t request, const Option& option,
                          DeviceId device) {
  result_ = {type, request,
             static_cast<size_t>(&option - demand_->requests[request].options.data()), device};
  return true;
}

// Admin access passes over other claims' use, but gets no device twice in its own claim.
bool DeviceAllocator::IsOpenTo(const Option& option, size_t claim, DeviceId id) const {
  if (!option.spec->admin_access) return cells_[index_[id].cell + OffsetOf(id)] == 0;
  return index_[id].is_shareable ||
         std::ranges::none_of(
             absl::MakeConstSpan(*picks_).subspan(first_pick_),
             [&](const Pick& pick) { return pick.claim == claim && pick.holding.device == id; });
}

// For `All`, kube-scheduler runs the selectors on every device before it allocates any.
int64_t DeviceAllocator::DevicesFor(size_t request, const Option& option) {
  if (option.spec->count) return std::min(*option.spec->count, kMostDevicesPerClaim + 1);
  if (node_.has_skipped_pool) End(Result::Type::kAllOfSkippedPool, request, option);
  int64_t count = 0;
  for (const DeviceId id : node_.devices) {
    if (option.matches[id] == DeviceMatch::kError)
      End(Result::Type::kSelectorFails, request, option, id);
    count += option.matches[id] >= DeviceMatch::kTainted ? 1 : 0;
  }
  return count;
}

bool DeviceAllocator::HasErrorAtStart() {
  if (!demand_->has_all && !demand_->may_be_too_large) return false;
  int64_t in_claim = 0;
  for (size_t i = 0; i < demand_->requests.size() && !result_.is_error(); ++i) {
    const DeviceDemand::Request& request = demand_->requests[i];
    if (IsSkipped(i)) continue;
    if (i > 0 && request.claim != demand_->requests[i - 1].claim) in_claim = 0;
    int64_t fewest = INT32_MAX;
    for (const Option& option : request.options) fewest = std::min(fewest, DevicesFor(i, option));
    in_claim += fewest;
    if (in_claim > kMostDevicesPerClaim) End(Result::Type::kTooManyDevices, i, request.options[0]);
  }
  return result_.is_error();
}

// Counting shows at once what the search would need every subset of the devices to find out.
bool DeviceAllocator::IsHopeless() {
  if (demand_->requests.size() == 1 || demand_->has_errors || demand_->has_all) return false;
  int64_t needed = 0;
  std::vector<bool> is_wanted(node_.devices.size());
  // Returns their number.
  const auto want_open_devices = [&](const Option& option, const DeviceDemand::Request& request) {
    int64_t open = 0;
    for (size_t at = 0; at < is_wanted.size(); ++at) {
      const DeviceId id = node_.devices[at];
      if (option.matches[id] != DeviceMatch::kYes || !IsOpenTo(option, request.claim, id)) continue;
      ++open;
      is_wanted[at] = true;
    }
    return open;
  };
  for (size_t i = 0; i < demand_->requests.size(); ++i) {
    if (IsSkipped(i)) continue;
    const DeviceDemand::Request& request = demand_->requests[i];
    int64_t fewest = INT32_MAX;
    for (const Option& option : request.options) {
      if (want_open_devices(option, request) >= *option.spec->count)
        fewest = std::min(fewest, option.spec->admin_access ? 0 : *option.spec->count);
    }
    needed += demand_->has_shareable ? 0 : fewest;
    if (fewest == INT32_MAX || needed > std::count(is_wanted.begin(), is_wanted.end(), true))
      return End(Result::Type::kNoFit, i, request.options[0]);
  }
  return false;
}

bool DeviceAllocator::FromRequest(size_t request) {
  while (request < demand_->requests.size() && IsSkipped(request)) ++request;
  if (request == demand_->requests.size()) {
    result_.type = Result::Type::kAllocated;
    return true;
  }
  result_.request = std::max(result_.request, request);
  return std::ranges::any_of(demand_->requests[request].options,
                             [&](const Option& option) { return FromOption(request, option); });
}

bool DeviceAllocator::FromOption(size_t request, const Option& option) {
  const size_t claim = demand_->requests[request].claim;
  const int64_t count = DevicesFor(request, option);
  if (count == 0 || ((demand_->has_all || demand_->may_be_too_large) &&
                     count + std::ranges::count(absl::MakeConstSpan(*picks_).subspan(first_pick_),
                                                claim, &Pick::claim) >
                         kMostDevicesPerClaim)) {
    return false;
  }
  const size_t first = candidates_.size();
  for (const DeviceId id : node_.devices) {
    const DeviceMatch match = option.matches[id];
    const bool is_tried =
        match >= DeviceMatch::kError || (match == DeviceMatch::kTainted && index_.HasCounters(id));
    if (is_tried && IsOpenTo(option, claim, id)) candidates_.push_back(id);
  }
  --steps_left_;
  // A search that cannot succeed may still come to an error, so none is cut short then.
  const bool may_prune = !demand_->has_errors || !option.spec->count;
  const bool is_over = FromDevice({request, option, candidates_.size(), may_prune}, first, count);
  candidates_.resize(first);
  return is_over;
}

bool DeviceAllocator::FromDevice(const Turn& turn, size_t first, int64_t count) {
  if (count == 0) return FromRequest(turn.request + 1);
  for (size_t at = first; at + (turn.may_prune ? count : 1) <= turn.end; ++at) {
    const DeviceId id = candidates_[at];
    --steps_left_;
    if (steps_left_ < 0) return End(Result::Type::kGaveUp, turn.request, turn.option);
    if (turn.option.matches[id] == DeviceMatch::kError)
      return End(Result::Type::kSelectorFails, turn.request, turn.option, id);
    const bool is_tainted = turn.option.matches[id] == DeviceMatch::kTainted;
    if (is_tainted || !MeetsConstraints(turn.option, id)) {
      PassOver(id);
      if (is_tainted || turn.option.spec->count) continue;
      return End(Result::Type::kAllBreaksConstraint, turn.request, turn.option, id);
    }
    if (!TryToPick(turn, id)) continue;
    if (FromDevice(turn, at + 1, count - 1)) return true;
    Unpick(turn.option);
  }
  return false;
}

bool DeviceAllocator::MeetsConstraints(const Option& option, DeviceId id) const {
  return std::ranges::all_of(option.constraints, [&](size_t i) {
    const DeviceDemand::Constraint& constraint = demand_->constraints[i];
    const int32_t value = (*constraint.values)[id];
    if (value < 0 || values_[i].empty()) return value >= 0;
    return constraint.spec->is_distinct ? std::ranges::count(values_[i], value) == 0
                                        : values_[i].front() == value;
  });
}

bool DeviceAllocator::TryToPick(const Turn& turn, DeviceId id) {
  Holding holding{id, OffsetOf(id)};
  if (index_[id].is_shareable) holding.share = ShareFor(turn.option.spec->capacity, index_[id]);
  if (!index_.Hold(holding, 1, cells_)) {
    index_.Hold(holding, -1, cells_);
    return false;
  }
  picks_->push_back(
      {std::move(holding), demand_->requests[turn.request].claim, turn.option.spec->admin_access});
  for (const size_t i : turn.option.constraints)
    values_[i].push_back((*demand_->constraints[i].values)[id]);
  return true;
}

// kube-scheduler takes a device's counters before it looks at taints and constraints. If those rule
// the device out, the counters stay taken for the rest of this pod's search on this node.
void DeviceAllocator::PassOver(DeviceId id) {
  if (!index_.HasCounters(id)) return;
  const Holding holding{id, OffsetOf(id)};
  if (index_.DrawCounters(holding, 1, cells_)) {
    passed_over_.push_back(holding);
    has_lost_counters_ = true;
  } else {
    index_.DrawCounters(holding, -1, cells_);
  }
}

void DeviceAllocator::Unpick(const Option& option) {
  index_.Hold(picks_->back().holding, -1, cells_);
  picks_->pop_back();
  for (const size_t i : option.constraints) values_[i].pop_back();
}

}  // namespace plimsoll::internal
