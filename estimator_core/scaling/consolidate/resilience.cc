#include "estimator_core/scaling/consolidate/resilience.h"

#include <algorithm>

#include "estimator_core/search/node_scorer.h"

namespace plimsoll::internal {
namespace {

struct LostDomain {
  std::vector<Slot> nodes;
  std::vector<Estate::Resident> residents;
};

std::map<std::string, LostDomain> DomainsAfter(Estate& estate, const std::string& label,
                                               const Rearrangement& step) {
  std::map<std::string, LostDomain> domains;
  LostDomain none;
  const auto domain_of = [&](Slot slot) -> LostDomain& {
    const std::optional<absl::string_view> value = estate.trial().NodeAt(slot).labels.Find(label);
    if (!value) return none;
    const bool is_new_host = label == kHostnameLabel && slot >= estate.trial().added().first();
    return domains[is_new_host ? absl::StrCat(*value, " ", slot) : std::string(*value)];
  };
  for (Slot slot = 0; slot < estate.sites().size(); ++slot) {
    const Estate::Site& site = estate.sites()[slot];
    if (!site.exists || std::ranges::count(step.drained, slot) > 0) continue;
    LostDomain& domain = domain_of(slot);
    domain.nodes.push_back(slot);
    domain.residents.insert(domain.residents.end(), site.residents.begin(), site.residents.end());
  }
  for (const Slot slot : step.added) domain_of(slot).nodes.push_back(slot);
  for (const Rearrangement::Arrival& each : step.arrivals)
    domain_of(each.to).residents.push_back(each.resident);
  return domains;
}

// That order leaves the least room for the large ones.
void PutSmallestFirst(const Trial& trial, std::vector<Estate::Resident>& pods) {
  std::ranges::sort(pods, {}, [&](const Estate::Resident& each) {
    return std::tie(trial[each.pod_class].footprint, each.pod->name);
  });
}

// Returns how many find no node. The trial and the scorer are left as they are.
int64_t LeftOverOnEmptiest(Trial& trial, NodeScorer& scorer,
                           const std::vector<Estate::Resident>& pods, ShouldStop should_stop) {
  std::vector<Slot> touched;
  {
    const Trial::Checkpoint checkpoint(trial);
    for (size_t i = 0; i < pods.size() && (i % 64 != 0 || !should_stop()); ++i) {
      const std::optional<Slot> slot = scorer.Best(pods[i].pod_class);
      if (!slot) continue;
      trial.Place(pods[i].pod_class, *slot, 1);
      scorer.Refresh(touched.emplace_back(*slot));
    }
  }
  for (const Slot slot : touched) scorer.Refresh(slot);
  return std::ssize(pods) - std::ssize(touched);
}

int64_t StrandedByLossOf(Trial& trial, NodeScorer& scorer, LostDomain& domain,
                         ShouldStop should_stop) {
  const Trial::Checkpoint checkpoint(trial);
  for (const Estate::Resident& each : domain.residents) trial.Evict(each.id);
  for (const Slot slot : domain.nodes) trial.RemoveNode(slot);
  // Nothing replaces a pod with no controller, nor one that only holds room.
  std::erase_if(domain.residents, [](const Estate::Resident& each) {
    return each.pod == nullptr || !each.pod->spec->controller;
  });
  PutSmallestFirst(trial, domain.residents);
  return LeftOverOnEmptiest(trial, scorer, domain.residents, should_stop);
}

}  // namespace

bool SchedulerFindsRoom(Trial& trial, const Rearrangement& step) {
  const Trial::Checkpoint checkpoint(trial);
  std::vector<Estate::Resident> pods;
  for (const Rearrangement::Arrival& each : step.arrivals) {
    if (each.resident.pod == nullptr) continue;
    trial.Evict(each.resident.id);
    pods.push_back(each.resident);
  }
  NodeScorer scorer(trial);
  PutSmallestFirst(trial, pods);
  if (LeftOverOnEmptiest(trial, scorer, pods, NeverStop) > 0) return false;
  std::ranges::reverse(pods);
  return LeftOverOnEmptiest(trial, scorer, pods, NeverStop) == 0;
}

std::map<std::string, int64_t> StrandedByLossOfEach(Estate& estate, const std::string& label,
                                                    const Rearrangement& step,
                                                    ShouldStop should_stop) {
  Trial& trial = estate.trial();
  const Trial::Checkpoint checkpoint(trial);
  for (const Slot slot : step.drained) trial.RemoveNode(slot);
  NodeScorer scorer(trial);
  std::map<std::string, int64_t> stranded;
  for (auto& [value, domain] : DomainsAfter(estate, label, step)) {
    if (!should_stop()) stranded[value] = StrandedByLossOf(trial, scorer, domain, should_stop);
  }
  return stranded;
}

}  // namespace plimsoll::internal
