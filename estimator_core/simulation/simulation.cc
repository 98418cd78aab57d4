// The life of a replica, and the likeliest course of a simulation.

#include "estimator_core/simulation/simulation.h"

#include <algorithm>
#include <ranges>

#include "estimator_core/search/why_unschedulable.h"

namespace plimsoll::internal {

Simulation::Simulation(Population& population, ShouldStop should_stop)
    : population_(population),
      should_stop_(should_stop),
      checkpoint_(population.trial()),
      preemptor_(population),
      touched_(population.trial().room().slots()) {
  constexpr size_t kPodsOfNode = 128;
  replicas_.reserve(population.pending().size() + kPodsOfNode);
  for (const Population::PendingPod& each : population.pending()) {
    Enqueue(Adopt({.group = each.group,
                   .workload = each.workload,
                   .original = each.pod,
                   .ordinal = static_cast<int32_t>(each.ordinal.value_or(Replica::kNoOrdinal)),
                   .state = State::kPending}));
  }
}

Simulation::~Simulation() {
  for (const Replica& replica : replicas_) {
    if (replica.served && !replica.is_ready && replica.tally == nullptr)
      population_.budgets().Disrupt(population_.BudgetsOf(replica.group), -1);
  }
  population_.quotas().Reset();
  checkpoint_.reset();
  touched_.ForEach([&](Slot slot) { population_.scorer().Refresh(slot); });
}

ReplicaId Simulation::Adopt(Replica replica) {
  const auto id = static_cast<ReplicaId>(replicas_.size());
  replicas_.push_back(replica);
  if (!replica.is_ready && replica.ordinal != Replica::kNoOrdinal)
    UnreadyOf(replica.workload)[replica.ordinal] = id;
  return id;
}

ReplicaId Simulation::ReplicaOf(PodId pod) {
  // The trial gives out rising ids.
  if (pod >= population_.bound().size())
    return std::ranges::lower_bound(newly_bound_, pod, {}, &std::pair<PodId, ReplicaId>::first)
        ->second;
  const auto [entry, is_new] = replica_of_.try_emplace(pod);
  if (!is_new) return entry->second;
  const Population::BoundPod& bound = population_.bound()[pod];
  const bool serves = Serves(*bound.pod);
  return entry->second = Adopt(
             {.group = bound.group,
              .workload = population_.owners().Of(*bound.pod),
              .original = bound.pod,
              .ordinal = static_cast<int32_t>(OrdinalOf(*bound.pod).value_or(Replica::kNoOrdinal)),
              .state = State::kBound,
              .is_ready = serves,
              .served = serves,
              .slot = bound.slot,
              .pod = pod});
}

Simulation::Ordinals& Simulation::UnreadyOf(size_t workload) {
  const auto [entry, is_new] = unready_.try_emplace(workload);
  if (!is_new) return entry->second;
  for (const int64_t ordinal : population_.UnreadyOrdinalsOf(workload))
    entry->second.try_emplace(ordinal);
  return entry->second;
}

void Simulation::Count(const Replica& replica, int sign) {
  Tally* tally = replica.tally;
  if (tally == nullptr) {
    if (replica.served && !replica.is_ready)
      population_.budgets().Disrupt(population_.BudgetsOf(replica.group), sign);
    return;
  }
  tally->pods += replica.has_pod() ? sign : 0;
  tally->ready += replica.is_ready ? sign : 0;
  tally->ready_and_updated += replica.is_ready && replica.is_updated ? sign : 0;
  tally->peak = std::max(tally->peak, tally->pods);
}

void Simulation::Follow(ReplicaId id, Tally& tally, bool is_updated) {
  replicas_[id].tally = &tally;
  replicas_[id].is_updated = is_updated;
  Count(replicas_[id], 1);
}

void Simulation::SetState(ReplicaId id, State state) {
  Replica& replica = replicas_[id];
  Count(replica, -1);
  replica.state = state;
  replica.is_ready = state == State::kBound;
  Count(replica, 1);
  if (replica.ordinal == Replica::kNoOrdinal || state == State::kPending) return;
  Ordinals& unready = UnreadyOf(replica.workload);
  if (replica.is_ready || (state == State::kGone && replica.fate == nullptr)) {
    unready.erase(replica.ordinal);
  } else {
    unready[replica.ordinal] = id;
  }
  if (replica.is_ready) WakeLowestOrdinal(replica.workload);
}

void Simulation::WakeLowestOrdinal(size_t workload) {
  const Ordinals& unready = UnreadyOf(workload);
  if (!unready.empty() && unready.begin()->second) Enqueue(*unready.begin()->second);
}

ReplicaId Simulation::Want(Replica replica) {
  const auto id = static_cast<ReplicaId>(replicas_.size());
  replicas_.push_back(replica);
  SetState(id, State::kWanted);
  Enqueue(id);
  return id;
}

void Simulation::Delete(ReplicaId id, const Reason* fate, bool is_gone) {
  Replica& replica = replicas_[id];
  if (replica.state == State::kBound) {
    is_gone ? trial().Evict(replica.pod) : trial().LeaveTerminating(replica.pod);
    Touch(replica.slot);
    ++deletions_;
    has_freed_room_ |= !trial().IsClosed(replica.slot);
  }
  // A quota may have let go of a pod that was terminating already.
  if (replica.has_pod() &&
      (replica.original == nullptr || !replica.original->identity->terminating))
    population_.quotas().Refund(population_.ChargesOf(replica.group), is_gone);
  replica.fate = fate;
  SetState(id, State::kGone);
}

void Simulation::Replace(ReplicaId id, bool is_gone) {
  static const auto* const kNoController =
      new Reason{"notReplicated", "", "there is no controller to replace it"};
  static const auto* const kOfNode = new Reason{"daemon", "", "it can run on its own node only"};
  const StoredPod* original = replicas_[id].original;
  if (original != nullptr && original->identity->terminating) {
    Delete(id, nullptr, is_gone);
  } else if (original != nullptr && !population_.owners()[replicas_[id].workload].replaces_pods) {
    Delete(id, original->spec->role == StoredSpec::Role::kOrdinary ? kNoController : kOfNode,
           is_gone);
  } else if (const Reason* refusal = population_.WhyNoSuccessor(replicas_[id].group)) {
    Delete(id, refusal, is_gone);
  } else {
    Delete(id, nullptr, is_gone);
    replicas_[id].group = population_.SuccessorOf(replicas_[id].group);
    SetState(id, State::kWanted);
    Enqueue(id);
  }
}

void Simulation::Abandon(ReplicaId id, const Reason& fate) {
  replicas_[id].fate = &fate;
  SetState(id, State::kGone);
}

void Simulation::Touch(Slot slot) {
  touched_.Insert(slot);
  population_.scorer().Refresh(slot);
}

void Simulation::Enqueue(ReplicaId id) {
  Replica& replica = replicas_[id];
  if (!replica.waits() || !trial().group(replica.group).is_placed ||
      std::exchange(replica.is_queued, true))
    return;
  queue_[trial().PodOf(trial().ClassOf(replica.group)).priority].push_back(id);
}

bool Simulation::WaitsForLowerOrdinal(const Replica& replica) {
  return replica.state == State::kWanted && replica.ordinal != Replica::kNoOrdinal &&
         population_.owners()[replica.workload].is_ordered &&
         UnreadyOf(replica.workload).begin()->first < replica.ordinal;
}

bool Simulation::MayAdmit(const Replica& replica) {
  return !WaitsForLowerOrdinal(replica) && !trial().PodOf(trial().ClassOf(replica.group)).refusal &&
         population_.quotas().Admits(population_.ChargesOf(replica.group));
}

void Simulation::Admit(ReplicaId id) {
  population_.quotas().Charge(population_.ChargesOf(replicas_[id].group));
  SetState(id, State::kPending);
}

void Simulation::Bind(ReplicaId id, Slot slot) {
  Replica& replica = replicas_[id];
  replica.slot = slot;
  replica.pod = trial().Bind(trial().ClassOf(replica.group), slot);
  newly_bound_.emplace_back(replica.pod, id);
  preemptor_.NoteBound(replica.pod, replica.group, slot);
  Touch(slot);
  ++bindings_;
  SetState(id, State::kBound);
}

void Simulation::Preempt(absl::Span<const PodId> victims, bool at_once) {
  for (const PodId pod : victims) {
    const ReplicaId id = ReplicaOf(pod);
    const bool is_original = pod < population_.bound().size();
    replicas_[id].was_preempted |= is_original;
    Replace(id);
    if (at_once && replicas_[id].state == State::kWanted && MayAdmit(replicas_[id])) Admit(id);
    if (!is_original || !replicas_[id].served) continue;
    for (const uint32_t budget : population_.BudgetsOf(replicas_[id].group)) {
      Toll& toll = tolls_[budget];
      ++toll.victims;
      toll.is_broken |= population_.budgets().Left(budget) < 0;
    }
  }
}

bool Simulation::Schedule(ReplicaId id) {
  const ClassId pods = trial().ClassOf(replicas_[id].group);
  const std::optional<Slot> only_node = replicas_[id].only_node;
  std::optional<Preemptor::Proposal> proposal;
  const std::optional<Slot> usual =
      id < population_.pending().size() ? population_.pending()[id].usual_node : std::nullopt;
  if (usual && trial().Takes(pods, *usual)) {
    proposal = {*usual};
  } else if (!only_node) {
    const bool may_have_room = has_freed_room_ || !population_.LacksRoom(pods);
    if (const std::optional<Slot> slot =
            may_have_room ? population_.scorer().Best(pods) : std::nullopt) {
      proposal = {*slot};
    } else if (preemptor_.MayPreempt(pods)) {
      proposal = preemptor_.Best(pods);
    }
  } else if (trial().Takes(pods, *only_node)) {
    proposal = {*only_node};
  } else if (preemptor_.MayPreempt(pods) &&
             !preemptor_.OnNode(pods, *only_node, proposal.emplace())) {
    return false;
  }
  if (!proposal) return false;
  Preempt(proposal->victims, /*at_once=*/true);
  Bind(id, proposal->slot);
  return true;
}

bool Simulation::Advance(ReplicaId id) {
  if (replicas_[id].state == State::kWanted) {
    if (!MayAdmit(replicas_[id])) return false;
    Admit(id);
  }
  if (replicas_[id].only_node) return Schedule(id);

  // Only a deletion can let in a pod that has found no node, or for some rules another's binding.
  const ClassId pods = trial().ClassOf(replicas_[id].group);
  const auto changes = [&] {
    const auto may_relax = [](const DomainRule& rule) {
      return rule.type != DomainRule::Type::kAvoid;
    };
    return deletions_ + (std::ranges::any_of(trial().RulesOf(pods), may_relax) ? bindings_ : 0);
  };
  const auto last = failures_.find(pods);
  if (last != failures_.end() && (last->second.pass == pass_ || last->second.changes == changes()))
    return false;
  if (Schedule(id)) return true;
  failures_[pods] = {pass_, changes()};
  return false;
}

// Gives each waiting replica one turn. True if any was bound.
bool Simulation::ScheduleAll(int32_t lowest_priority) {
  ++pass_;
  const std::vector<ReplicaId> parked = std::exchange(parked_, {});
  for (const ReplicaId id : parked | std::views::reverse)
    queue_[trial().PodOf(trial().ClassOf(replicas_[id].group)).priority].push_front(id);
  const uint64_t before = bindings_;
  for (uint32_t turns = 1; !queue_.empty() && (turns % 16 != 0 || !should_stop_()); ++turns) {
    if (queue_.begin()->first < lowest_priority) break;
    std::deque<ReplicaId>& line = queue_.begin()->second;
    const ReplicaId id = line.front();
    line.pop_front();
    if (line.empty()) queue_.erase(queue_.begin());
    // One that waits for a lower ordinal is woken when that is ready.
    if (replicas_[id].waits() && !WaitsForLowerOrdinal(replicas_[id]) && !Advance(id)) {
      parked_.push_back(id);
    } else {
      replicas_[id].is_queued = false;
    }
  }
  return bindings_ != before;
}

void Simulation::Play(int32_t lowest_priority) {
  reasons_.clear();
  for (bool has_moved = true; has_moved && !should_stop_();) {
    has_moved = false;
    for (const std::unique_ptr<Controller>& controller : controllers_) {
      for (; controller->Options() > 0; has_moved = true) controller->Act(0);
    }
    has_moved |= ScheduleAll(lowest_priority);
  }
}

int64_t Simulation::Fill(ClassId id, Slot slot, int64_t wanted) {
  const bool may_preempt = preemptor_.MayPreempt(id);
  Preemptor::Proposal proposal;
  int64_t placed = 0;
  while (placed < wanted) {
    if (!trial().Takes(id, slot)) {
      if (!may_preempt || !preemptor_.OnNode(id, slot, proposal)) break;
      Preempt(proposal.victims, /*at_once=*/true);
    }
    placed += trial().Place(id, slot, wanted - placed);
  }
  Touch(slot);
  return placed;
}

Reason Simulation::WhyNotReady(const Replica& replica) {
  const std::string& owner = population_.owners()[replica.workload].name.name;
  if (replica.fate != nullptr) return *replica.fate;
  if (replica.state == State::kBound)
    return {"notReady", replica.original->name,
            absl::StrCat("pod ", replica.original->name, " is not ready")};
  if (WaitsForLowerOrdinal(replica)) {
    const std::string lower = absl::StrCat(owner, "-", UnreadyOf(replica.workload).begin()->first);
    return {"orderedReady", lower,
            absl::StrCat("the StatefulSet waits for pod ", lower, " to be ready")};
  }
  const ClassId pods = trial().ClassOf(replica.group);
  if (const std::optional<Reason>& refusal = trial().PodOf(pods).refusal) return *refusal;
  if (replica.state == State::kWanted)
    return population_.quotas().WhyNot(population_.ChargesOf(replica.group));
  if (replica.only_node) return trial().WhyNot(pods, *replica.only_node).value_or(Reason());
  const auto [entry, is_new] = reasons_.try_emplace(pods);
  if (is_new) entry->second = WhyUnschedulable(trial(), pods);
  return WithOwnClaim(trial(), replica.group, entry->second);
}

std::map<uint32_t, int64_t> Simulation::BrokenBudgets() const {
  std::map<uint32_t, int64_t> broken;
  for (const auto& [budget, toll] : tolls_) {
    if (toll.is_broken) broken[budget] = toll.victims;
  }
  return broken;
}

}  // namespace plimsoll::internal
