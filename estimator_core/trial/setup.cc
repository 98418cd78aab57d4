// Makes a trial: runs the rules, sorts the pods into classes, and works out the room to start with.

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "estimator_core/rules/table.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

Trial::Trial(Room room, RuleContext* context, size_t pods)
    : context_(context),
      added_(static_cast<Slot>(room.slots()), static_cast<Slot>(room.slots())),
      room_(std::move(room)),
      pods_(pods) {}

Trial::Trial(const Snapshot& snapshot, int32_t priority) : Trial(Room(snapshot), nullptr, 0) {
  snapshot_ = &snapshot;
  for (const auto& [pod, slot] : NomineesAhead(snapshot, priority)) Reserve(pod->footprint, slot);
}

Trial::Trial(const Snapshot& snapshot, SortedPods pods, Options options, ShouldStop should_stop)
    : Trial(Room(snapshot), nullptr, pods.pods.size()) {
  snapshot_ = &snapshot;
  groups_ = std::move(pods.groups);
  templates_ = std::move(options.templates);
  context_ = &own_context_.emplace(
      snapshot, options.nodes ? *std::move(options.nodes) : snapshot.nodes->All(),
      std::move(pods.pods));
  context_->moves_bound_pods = options.evicts;
  context_->claims_may_follow = options.claims_may_follow;
  context_->places_gangs = options.places_gangs;

  bool all_preempt = true;
  context_->lowest_priority = options.evicts ? options.nominees_from : INT32_MAX;
  for (const ReplicaGroup& group : groups_) {
    if (!group.is_placed) continue;
    const AdmittedPod& pod = context_->new_pods()[group.pod];
    all_preempt &= pod.spec.preempts;
    if (!options.evicts)
      context_->lowest_priority = std::min(context_->lowest_priority, pod.priority);
  }
  if (all_preempt) ReleaseRoomBelow(options.expendable_below);
  for (const auto& [pod, slot] : context_->NomineesAhead(context_->lowest_priority))
    Reserve(pod->footprint, slot);

  for (const NodeTemplate& each : templates_)
    context_->AddTemplate(each.node, each.like, each.slices);
  added_ = {added_.first_template(), static_cast<Slot>(context_->index().slots)};
  if (!templates_.empty()) room_.Grow(added_.first());
  for (size_t i = 0; i < templates_.size(); ++i)
    room_.SetNode(added_.SlotOfTemplate(i), templates_[i].node.allocatable, templates_[i].free);

  AddClasses(should_stop);
  for (const ReplicaGroup& group : groups_) {
    Needs& held = pods_[group.pod].held;
    if (group.is_placed || !options.evicts || !held.empty()) continue;
    for (const auto& [resource, amount] : context_->new_pods()[group.pod].footprint)
      held.push_back({ColumnOf(resource), amount});
  }
  AddSupplies();
}

void Trial::AddSupplies() {
  // The pods' claims decide what fits there. Where evictions may free devices that no pod counts as
  // this resource, the column must not stand in the way.
  for (auto& [resource, devices] : context_->stand_ins()) {
    if (!devices.all.empty() && !std::exchange(devices.is_in_room, true))
      room_.Offer(resource, devices.all, context_->moves_bound_pods ? devices.all : devices.free);
  }
  for (const auto& [resource, supply] : context_->supplies()) {
    if (!supply.free.empty() && room_.Free(resource).empty())
      room_.AddResource(resource, supply.free, supply.shortage);
  }
  FindColumns();
}

// Replica groups of one pod are one class if their unshared claims have the same effect.
void Trial::AddClasses(ShouldStop should_stop) {
  context_->StopWhen(&should_stop);
  const absl::Cleanup forget = [this] { context_->StopWhen(nullptr); };
  absl::flat_hash_map<std::tuple<size_t, Amounts, std::vector<uint64_t>, std::string>, ClassId> ids;
  class_of_.resize(groups_.size());
  for (size_t i = 0; i < groups_.size(); ++i) {
    const ReplicaGroup& group = groups_[i];
    if (!group.is_placed) continue;
    const AdmittedPod& pod = context_->new_pods()[group.pod];
    const bool is_new_pod = !pods_[group.pod].is_prepared;
    if (is_new_pod) SetConstraints(group.pod, ConstraintsOn(*context_, pod));
    if ((is_new_pod || i % 16 == 0) && should_stop()) return;

    Constraints own{.impossible = pod.refusal};
    own.Forbid(pods_[group.pod].constraints.impossible);
    for (const std::string& claim : group.unshared_claims)
      ConstrainByClaim(*context_, pod, claim, own);
    Class pods = ClassFor(group.pod, pod.footprint, context_->present(), std::move(own));
    class_of_[i] = classes_.size();
    if (group.sample != nullptr || !group.unshared_claims.empty()) {
      const absl::Span<const uint64_t> words = pods.eligible.words();
      class_of_[i] = ids.try_emplace({group.pod,
                                      pods.footprint,
                                      {words.begin(), words.end()},
                                      pods.impossible.value_or(Reason()).message},
                                     classes_.size())
                         .first->second;
    }
    if (class_of_[i] == classes_.size()) AddClass(std::move(pods));
  }
}

// By template. Empty if the rule counts none on any.
static std::vector<int64_t> DaemonsCountedBy(const DomainRule& rule,
                                             absl::Span<const NodeTemplate> templates,
                                             absl::Span<const ReplicaGroup> groups) {
  std::vector<int64_t> daemons;
  for (size_t i = 0; i < templates.size(); ++i) {
    for (const size_t group : templates[i].daemon_groups) {
      if (!rule.counts_class[groups[group].pod]) continue;
      daemons.resize(templates.size());
      ++daemons[i];
    }
  }
  return daemons;
}

void Trial::SetConstraints(size_t pod, Constraints constraints) {
  PodState& state = pods_[pod];
  state.is_prepared = true;
  state.constraints = std::move(constraints);
  std::ranges::sort(state.constraints.shared_uses, {}, &SharedUse::resource);
  for (const SharedUse& use : state.constraints.shared_uses)
    state.shared_columns.push_back(ColumnOf(use.resource));

  if (const std::optional<DemandId>& id = state.constraints.devices) {
    devices_ = &context_->devices();
    device_columns_[*id] = ColumnOf(DeviceLedger::ResourceOf(*id));
  }

  for (DomainRule& rule : state.constraints.rules) {
    if (context_ != nullptr && context_->HasStopped()) return;
    rule.counts_own = rule.counts_class[pod];
    for (size_t i = 0; i < (rule.may_count != nullptr ? rule.may_count->size() : pods_.size());
         ++i) {
      const size_t other = rule.may_count != nullptr ? (*rule.may_count)[i] : i;
      if (rule.counts_class[other]) pods_[other].counted_by.push_back(&rule);
    }
    rule.growth.next_slot = added_.first();
    if (templates_.empty()) continue;
    rule.Follow(added_, rule.topology->is_per_node, DaemonsCountedBy(rule, templates_, groups_));
  }
}

Trial::Class Trial::ClassFor(size_t pod, Amounts footprint, NodeSet eligible,
                             Constraints own) const {
  const Constraints& common = pods_[pod].constraints;
  Class pods{.pod = pod,
             .footprint = std::move(footprint),
             .eligible = own.impossible ? NodeSet(added_.first()) : std::move(eligible),
             .impossible = std::move(own.impossible),
             .barriers = std::move(own.barriers),
             .limits_itself = std::ranges::any_of(common.rules, &DomainRule::limits_own),
             .has_shared_uses = !common.shared_uses.empty(),
             .devices = common.devices,
             .shares_devices = common.devices && devices_->ReachesAcrossNodes(*common.devices)};
  for (const auto* barriers : {&common.barriers, &std::as_const(pods).barriers}) {
    for (const Constraints::Barrier& barrier : *barriers) pods.eligible.Remove(barrier.nodes);
  }
  for (const auto& [resource, amount] : common.uses) own.uses[resource] += amount;
  pods.footprint.insert(pods.footprint.end(), own.uses.begin(), own.uses.end());
  std::ranges::sort(pods.footprint);
  return pods;
}

void Trial::AddClass(Class pods) {
  for (const auto& [resource, amount] : pods.footprint)
    pods.needs.push_back({ColumnOf(resource), amount});
  classes_.push_back(std::move(pods));
}

size_t Trial::ColumnOf(const std::string& resource) {
  const size_t column = std::ranges::find(column_names_, resource) - column_names_.begin();
  if (column == column_names_.size()) column_names_.push_back(resource);
  return column;
}

void Trial::FindColumns() {
  closed_.Grow(room_.slots());
  editable_.clear();
  free_.resize(column_names_.size());
  for (size_t column = 0; column < free_.size(); ++column) {
    const absl::Span<const int64_t> free = room_.Free(column_names_[column]);
    if (free.empty()) zeros_.resize(room_.slots());
    free_[column] = free.empty() ? zeros_.data() : free.data();
  }
}

void Trial::ReleaseRoomBelow(int32_t priority) {
  if (!snapshot_->bound.AnyBelow(priority)) return;
  context_->present().ForEach([&](Slot slot) {
    for (const StoredPod& pod : snapshot_->PodsOn(slot)) {
      if (pod.spec->priority < priority) ReleaseAtStart(pod.spec->footprint, slot);
    }
  });
}

}  // namespace plimsoll::internal
