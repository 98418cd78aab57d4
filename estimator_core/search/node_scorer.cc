#include "estimator_core/search/node_scorer.h"

#include <algorithm>

namespace plimsoll::internal {

NodeScorer::NodeScorer(Trial& trial)
    : trial_(trial),
      slots_(trial.room().slots()),
      free_(trial.columns(), std::vector<float>(slots_)),
      best_in_block_((slots_ / kSlotsPerBlock / kRatingsAtOnce + 1) * kRatingsAtOnce, kNoRoom),
      ratings_(slots_) {
  for (Slot slot = 0; slot < slots_; ++slot) Refresh(slot);
  for (size_t i = 0; i < kScoredResources.size(); ++i) {
    shares_[i].resize(slots_);
    for (size_t column = 0; column < trial.columns(); ++column) {
      if (trial.ResourceOf(column) != kScoredResources[i]) continue;
      scored_columns_[i] = column;
      std::ranges::transform(
          trial.room().Allocatable(kScoredResources[i]), shares_[i].begin(),
          [](int64_t all) { return 1 / static_cast<float>(std::max<int64_t>(all, 1)); });
    }
  }
}

const std::vector<NodeScorer::Domain>& NodeScorer::DomainsOf(const Topology& topology) {
  const auto [entry, is_new] = domains_.try_emplace(&topology);
  std::vector<Domain>& domains = entry->second;
  if (!is_new) return domains;
  // The last is for the nodes that have none.
  domains.resize(topology.domains + 1, {NodeSet(slots_)});
  for (Slot slot = 0; slot < slots_; ++slot) {
    const int32_t number = topology.domain_of[slot];
    Domain& domain = number == Topology::kNone ? domains.back() : domains[number];
    domain.nodes.Insert(slot);
    domain.sample = slot;
  }
  return domains;
}

// The emptiest nodes are often all in a zone that a rule shuts, so such zones are left out at once.
RoughPod NodeScorer::Roughly(ClassId id) {
  constexpr int32_t kFewDomains = 64;
  RoughPod pod{.nodes = trial_.OpenNodesFor(id)};
  for (const DomainRule& rule : trial_.RulesOf(id)) {
    if (rule.topology->domains > kFewDomains || !rule.nominated.empty()) continue;
    for (const Domain& domain : DomainsOf(*rule.topology)) {
      if (domain.sample && !rule.Allows(*domain.sample)) pod.nodes.Remove(domain.nodes);
    }
  }
  for (size_t i = 0; i < pod.scored.size(); ++i) {
    // Without a column all the shares are 0, and they serve as the free amounts too.
    const std::optional<size_t>& column = scored_columns_[i];
    pod.scored[i] = {(column ? free_[*column] : shares_[i]).data(), 0, shares_[i].data()};
  }
  for (const Trial::Need& need : trial_[id].needs) {
    const auto amount = static_cast<float>(need.amount);
    const size_t i =
        std::ranges::find(scored_columns_, std::optional(need.column)) - scored_columns_.begin();
    if (i < pod.scored.size()) {
      pod.scored[i].amount = amount;
    } else {
      pod.others.push_back({free_[need.column].data(), amount});
    }
  }
  return pod;
}

std::optional<Slot> NodeScorer::Best(ClassId id) {
  const RoughPod pod = Roughly(id);
  const std::vector<DomainRule>& rules = trial_.RulesOf(id);
  RateBlocks(pod, best_in_block_.data());
  std::optional<NodeSet> rated_blocks;
  while (true) {
    const size_t block = FindBest(best_in_block_);
    if (best_in_block_[block] == kNoRoom) return std::nullopt;
    const absl::Span<float> ratings =
        absl::MakeSpan(&ratings_[block * kSlotsPerBlock], kSlotsPerBlock);
    if (!rated_blocks || !rated_blocks->Contains(static_cast<Slot>(block)))
      RateNodes(pod, block, ratings.data());
    const size_t best = FindBest(ratings);
    const auto slot = static_cast<Slot>(block * kSlotsPerBlock + best);
    if (trial_.HasRoom(trial_[id], slot) && RuleAgainst(rules, slot) == nullptr) return slot;

    if (!rated_blocks) rated_blocks.emplace(best_in_block_.size());
    rated_blocks->Insert(static_cast<Slot>(block));
    ratings[best] = kNoRoom;
    best_in_block_[block] = ratings[FindBest(ratings)];
  }
}

}  // namespace plimsoll::internal
