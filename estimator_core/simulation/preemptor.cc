#include "estimator_core/simulation/preemptor.h"

#include <algorithm>
#include <tuple>

namespace plimsoll::internal {
namespace {

// kube-scheduler compares at least this many nodes, and so all of a cluster that has no more.
constexpr size_t kNodesCompared = 100;

}  // namespace

void Preemptor::NoteBound(PodId pod, size_t group, Slot slot) {
  Trial& trial = population_.trial();
  const int32_t priority = trial.PodOf(trial.ClassOf(group)).priority;
  unsorted_.push_back({slot, {pod, static_cast<uint32_t>(group), priority, UINT32_MAX}});
  lowest_newly_bound_ = std::min(lowest_newly_bound_, priority);
}

bool Preemptor::MayPreempt(ClassId id) {
  Trial& trial = population_.trial();
  const AdmittedPod& pod = trial.PodOf(id);
  if (!pod.spec.preempts || !pod.spec.node_name.empty()) return false;
  if (!population_.snapshot().bound.AnyBelow(pod.priority))
    return lowest_newly_bound_ < pod.priority;
  if (population_.victims_taken_below() >= pod.priority) return true;
  if (trial.OpenNodesFor(id).AnyOf([&](Slot slot) { return trial.IsLargeEnough(trial[id], slot); }))
    population_.NoteVictimsWanted(pod.priority);
  return false;
}

// The most important first.
void Preemptor::ListCandidates(int32_t below, Slot slot) {
  const Trial& trial = population_.trial();
  for (const auto& [node, pod] : unsorted_) newly_bound_[node].push_back(pod);
  unsorted_.clear();
  candidates_.clear();
  for (auto [id, end] = population_.PodsOn(slot); id < end; ++id) {
    const Population::BoundPod& pod = population_.bound()[id];
    if (pod.priority < below && !trial.IsEvicted(id))
      candidates_.push_back({id, pod.group, pod.priority, pod.started});
  }
  if (const auto newer = newly_bound_.find(slot); newer != newly_bound_.end()) {
    std::ranges::copy_if(
        newer->second, std::back_inserter(candidates_),
        [&](const Candidate& each) { return each.priority < below && !trial.IsEvicted(each.pod); });
  }
  std::ranges::sort(candidates_, [](const Candidate& a, const Candidate& b) {
    return std::tie(b.priority, a.started, a.pod) < std::tie(a.priority, b.started, b.pod);
  });
}

void Preemptor::MarkViolations() {
  const BudgetLedger& budgets = population_.budgets();
  absl::InlinedVector<uint32_t, 32> spent;
  for (Candidate& candidate : candidates_) {
    const StoredPod* sample = population_.trial().group(candidate.group).sample;
    if (sample == nullptr) continue;
    for (const uint32_t number : population_.BudgetsOf(candidate.group)) {
      // Unlike an eviction, preemption takes an empty selector to select nothing.
      if (budgets[number].selector->empty()) continue;
      spent.push_back(number);
      const int64_t left = budgets.Left(number);
      candidate.violates_budget |= left < std::ssize(spent) &&
                                   left < std::ranges::count(spent, number) &&
                                   !sample->identity->labels.bytes().empty();
    }
  }
}

bool Preemptor::OnNode(ClassId id, Slot slot, Proposal& proposal) {
  Trial& trial = population_.trial();
  ListCandidates(trial.PodOf(id).priority, slot);
  if (population_.budgets().has_any()) MarkViolations();
  // Those whose loss would break a budget are the first to be spared.
  order_.clear();
  for (const bool violates : {true, false}) {
    for (const Candidate& each : candidates_) {
      if (each.violates_budget == violates) order_.push_back(each.pod);
    }
  }
  if (!trial.FindVictims(id, slot, order_, proposal.victims)) return false;
  proposal.slot = slot;
  Rank& rank = proposal.rank = {};
  for (const Candidate& each : candidates_) {
    if (std::ranges::find(proposal.victims, each.pod) == proposal.victims.end()) continue;
    if (rank.victims == 0) rank = {.top_priority = each.priority, .age = -int64_t{each.started}};
    ++rank.victims;
    rank.budget_violations += each.violates_budget ? 1 : 0;
    rank.sum_of_priorities += int64_t{each.priority} - INT32_MIN;
  }
  return true;
}

void Preemptor::Extend(ClassId id, size_t nodes, size_t wanted, Shortlist& list) {
  Proposal proposal;
  for (; nodes > 0 && list.heap.size() < wanted; --nodes) {
    const Slot slot = list.nodes[list.next];
    list.next = (list.next + 1) % list.nodes.size();
    if (list.listed.Contains(slot) || !OnNode(id, slot, proposal)) continue;
    list.listed.Insert(slot);
    list.heap.emplace_back(proposal.rank, slot);
    std::ranges::push_heap(list.heap, std::greater());
  }
}

std::optional<Preemptor::Proposal> Preemptor::Best(ClassId id) {
  constexpr size_t kNodesEachTime = 4;
  const auto [entry, is_new] = shortlists_.try_emplace(id);
  Shortlist& list = entry->second;
  if (is_new)
    population_.trial().OpenNodesFor(id).ForEach([&](Slot slot) { list.nodes.push_back(slot); });
  if (is_new || list.nodes.size() <= kNodesCompared) {
    list.heap.clear();
    list.listed = NodeSet(population_.trial().room().slots());
  } else {
    Extend(id, kNodesEachTime, SIZE_MAX, list);
  }
  for (Proposal proposal;;) {
    if (list.heap.empty()) Extend(id, list.nodes.size(), kNodesCompared, list);
    if (list.heap.empty()) return std::nullopt;
    std::ranges::pop_heap(list.heap, std::greater());
    auto& [rank, slot] = list.heap.back();
    if (!OnNode(id, slot, proposal)) {
      list.listed.Erase(slot);
      list.heap.pop_back();
      continue;
    }
    const bool is_as_good = proposal.rank <= rank;
    rank = proposal.rank;
    std::ranges::push_heap(list.heap, std::greater());
    if (is_as_good) return proposal;
  }
}

// Start times are in whole seconds, and kube-scheduler's sort leaves equal pods in any order.
bool Preemptor::HasTie(const Proposal& proposal) const {
  const auto is_victim = [&](const Candidate& each) {
    return std::ranges::count(proposal.victims, each.pod) > 0;
  };
  for (size_t i = 1; i < candidates_.size(); ++i) {
    const Candidate& later = candidates_[i];
    for (size_t j = i; j > 0 && candidates_[j - 1].priority == later.priority &&
                       candidates_[j - 1].started == later.started;
         --j) {
      const Candidate& earlier = candidates_[j - 1];
      if (earlier.group != later.group && is_victim(earlier) != is_victim(later)) return true;
    }
  }
  return false;
}

std::optional<std::vector<Preemptor::Proposal>> Preemptor::AllLikely(
    ClassId id, std::optional<Slot> only_node) {
  std::vector<Proposal> proposals;
  Proposal proposal;
  const bool has_tie = population_.trial().OpenNodesFor(id).AnyOf([&](Slot slot) {
    if (only_node.value_or(slot) != slot || !OnNode(id, slot, proposal)) return false;
    // Start times that the simulation does not know decide between nodes that are otherwise equal.
    proposal.rank.age = 0;
    proposals.push_back(proposal);
    return HasTie(proposal);
  });
  if (has_tie) return std::nullopt;
  if (proposals.empty() || proposals.size() > kNodesCompared) return proposals;
  const Rank best = std::ranges::min_element(proposals, {}, &Proposal::rank)->rank;
  std::erase_if(proposals, [&](const Proposal& each) { return each.rank != best; });
  return proposals;
}

}  // namespace plimsoll::internal
