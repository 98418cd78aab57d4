#include "estimator_core/scaling/roster.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "estimator_core/rules/admission/device_claims.h"
#include "estimator_core/scaling/gpus.h"
#include "estimator_core/scaling/totals.h"

namespace plimsoll::internal {
namespace {

using scaling::HasGpus;
using scaling::Member;
// The newest first.
using Voters = std::vector<const Member*>;

// Enough to outvote a few odd ones. The newest tell best what the group is set up to make now.
constexpr size_t kMostVoters = 9;

// A key needs a majority. Its value is the most usual one, or of equals the newest member's.
Labels CommonLabels(const Voters& voters, const StoredNode& model) {
  std::map<absl::string_view, std::vector<absl::string_view>> values;
  for (const Member* voter : voters) {
    voter->node->labels.ForEach([&](const PackedLabels::Label& label) {
      values[label.first].push_back(label.second == voter->node->name ? model.name : label.second);
    });
  }
  Labels labels;
  for (const auto& [key, all] : values) {
    if (2 * all.size() <= voters.size()) continue;
    const auto times = [&given = all](absl::string_view value) {
      return std::ranges::count(given, value);
    };
    labels.emplace(key, *std::ranges::max_element(all, {}, times));
  }
  return labels;
}

std::vector<Taint> CommonTaints(const Voters& voters) {
  std::map<Taint, size_t> votes;
  for (const Member* voter : voters) {
    for (const Taint& taint : voter->node->taints) ++votes[taint];
  }
  std::vector<Taint> taints;
  for (const auto& [taint, count] : votes) {
    if (2 * count > voters.size()) taints.push_back(taint);
  }
  return taints;
}

// The most of each resource that a majority has.
Amounts CommonAmounts(const Voters& voters, Amounts StoredNode::* which) {
  std::map<std::string, std::vector<int64_t>> amounts;
  for (const Member* voter : voters) {
    for (const auto& [resource, amount] : voter->node->*which) amounts[resource].push_back(amount);
  }
  Amounts common;
  for (auto& [resource, all] : amounts) {
    std::ranges::sort(all, std::greater());
    if (2 * all.size() > voters.size()) common.emplace_back(resource, all[voters.size() / 2]);
  }
  return common;
}

// Its daemons and attach limits stand for the group's, so it is one with the usual number of
// daemons.
const Member* MostUsual(const Snapshot& snapshot, const Voters& voters) {
  const auto daemons = [&](const Member* each) {
    return std::ranges::count_if(snapshot.PodsOn(each->slot), [](const StoredPod& pod) {
      return pod.spec->role != StoredSpec::Role::kOrdinary;
    });
  };
  std::vector<std::pair<int64_t, size_t>> order;
  for (const Member* each : voters) order.emplace_back(daemons(each), order.size());
  std::ranges::sort(order);
  return voters[order[order.size() / 2].second];
}

}  // namespace

bool IsReady(const StoredNode& node, const TaintKeys& taints) {
  return node.condition.ready && std::ranges::none_of(node.taints, [&](const Taint& taint) {
           return taints.IsOfStartup(taint.key);
         });
}

Roster::Roster(const Snapshot& snapshot, const scaling::NodeGroup& group,
               const std::vector<Member>& members, const TaintKeys& taints, absl::Time now)
    : snapshot_(snapshot),
      taints_(taints),
      now_(now),
      startup_time_(group.startup_time),
      a_member_has_gpus_(std::ranges::any_of(
          members, [](const Member& each) { return HasGpus(each.node->allocatable); })) {
  if (group.node_template) template_ = StoredOf(*group.node_template);
  template_has_gpus_ = template_ && HasGpus(template_->allocatable);
  for (const auto& slice : group.resource_slices) drivers_of_template_.insert(slice->driver);
  for (const Member& member : members) {
    for (const auto& slice : snapshot.All<ResourceSlice>().Under(member.node->name))
      drivers_of_members_.insert(slice->driver);
  }
  Fitness best = Fitness::kWithoutGpus;
  Voters voters;
  for (const Member& member : members) {
    const Fitness fitness = FitnessOf(member);
    if (fitness > best) voters.clear();
    best = std::max(best, fitness);
    if (fitness == best) voters.push_back(&member);
  }
  if (voters.empty()) return;
  const size_t count = std::min(voters.size(), kMostVoters);
  std::ranges::partial_sort(
      voters, voters.begin() + static_cast<ptrdiff_t>(count), std::greater(),
      [](const Member* each) { return std::tie(each->node->condition.created, each->node->name); });
  voters.resize(count);
  model_ = MostUsual(snapshot, voters);
  if (template_ && (!group.template_is_fallback || best < Fitness::kSettled)) return;
  common_ = {.name = model_->node->name,
             .labels = PackedLabels(CommonLabels(voters, *model_->node)),
             .taints = CommonTaints(voters),
             .allocatable = CommonAmounts(voters, &StoredNode::allocatable),
             .capacity = CommonAmounts(voters, &StoredNode::capacity)};
}

bool Roster::IsYoung(const StoredNode& node) const {
  const int64_t created = node.condition.created;
  return created != 0 && absl::FromUnixSeconds(created) + startup_time_ > now_;
}

// A node turns ready before its device plugin reports. An old node needs more evidence, since a
// label may stand for devices of another kind, and one member with GPUs may be the odd one.
bool Roster::LacksGpus(const StoredNode& node) const {
  const bool is_young = IsYoung(node);
  if ((!is_young && !template_has_gpus_ && !a_member_has_gpus_) || HasGpus(node.allocatable))
    return false;
  return template_has_gpus_ || (is_young && a_member_has_gpus_) ||
         std::ranges::any_of(kGpuTypeLabels,
                             [&](const char* key) { return node.labels.Find(key).has_value(); });
}

// The same goes for a driver that publishes ResourceSlices, which may also come one by one.
bool Roster::LacksSlices(const StoredNode& node) const {
  if (drivers_of_template_.empty() && drivers_of_members_.empty()) return false;
  const auto slices = snapshot_.All<ResourceSlice>().Under(node.name);
  const auto is_missing = [&](const std::string& driver) {
    return std::ranges::none_of(slices, [&](const auto& slice) {
      return slice->driver == driver && std::ranges::count_if(slices, [&](const auto& other) {
                                          return other->driver == driver &&
                                                 other->pool == slice->pool &&
                                                 other->generation == slice->generation;
                                        }) >= slice->slices_in_pool;
    });
  };
  return SeesDevices(snapshot_) &&
         (std::ranges::any_of(drivers_of_template_, is_missing) ||
          (IsYoung(node) && std::ranges::any_of(drivers_of_members_, is_missing)));
}

bool Roster::HasWork(const Member& member) const {
  return std::ranges::any_of(snapshot_.PodsOn(member.slot), [](const StoredPod& pod) {
    return pod.spec->role == StoredSpec::Role::kOrdinary;
  });
}

Roster::Fitness Roster::FitnessOf(const Member& member) const {
  const StoredNode& node = *member.node;
  if (LacksGpus(node) || LacksSlices(node)) return Fitness::kWithoutGpus;
  if (node.cordoned || scaling::HasTaint(node, scaling::kToBeDeletedTaint))
    return Fitness::kLeaving;
  if (!IsReady(node, taints_)) return Fitness::kUnready;
  if (absl::FromUnixSeconds(node.condition.ready_since) + scaling::kSettleTime > now_)
    return Fitness::kNew;
  return IsYoung(node) && !HasWork(member) ? Fitness::kSettled : Fitness::kProven;
}

// Agents that nobody has named take taints off a new node too, and add labels and devices.
bool Roster::FallsShortOf(const StoredNode& expected, const StoredNode& node) const {
  bool lacks_a_label = false;
  expected.labels.ForEach(
      [&](const PackedLabels::Label& label) { lacks_a_label |= !node.labels.Find(label.first); });
  const auto is_extra = [&](const Taint& taint) {
    return taint.effect != TaintEffect::kPreferNoSchedule && !taints_.IsPassing(taint.key) &&
           !scaling::HasTaint(expected, taint.key);
  };
  const auto is_missing = [&](const auto& amount) {
    return amount.second > 0 && AmountOf(node.allocatable, amount.first) == 0;
  };
  return lacks_a_label || std::ranges::any_of(node.taints, is_extra) ||
         std::ranges::any_of(expected.allocatable, is_missing);
}

bool Roster::IsStarting(const Member& member) const {
  const StoredNode& node = *member.node;
  if (!IsYoung(node) || scaling::HasTaint(node, scaling::kToBeDeletedTaint)) return false;
  if (!IsReady(node, taints_) || LacksGpus(node) || LacksSlices(node)) return true;
  const std::optional<StoredNode>& expected = common_ ? common_ : template_;
  return expected && !HasWork(member) && FallsShortOf(*expected, node);
}

}  // namespace plimsoll::internal
