#include "estimator_core/scaling/down/budgets.h"

#include "estimator_core/scaling/down/drain_rules.h"

namespace plimsoll::scaling {
namespace {

std::string KeyOf(const DisruptionBudget& budget) {
  return absl::StrCat(budget.name_space, "/", budget.name);
}

Reason Refusal(const DisruptionBudget& budget, const StoredPod& pod, absl::string_view what) {
  return {"disruptionBudget", KeyOf(budget),
          absl::StrCat("PodDisruptionBudget ", KeyOf(budget), " of pod ", NameOf(pod), " ", what)};
}

// The Eviction API looks for no budget of such a pod.
bool IsExempt(const StoredPod& pod) { return pod.times.is_pending || pod.identity->terminating; }

bool IsFree(const StoredPod& pod, const DisruptionBudget& budget) {
  return IsExempt(pod) || (pod.times.is_unready && budget.lets_unready_go);
}

}  // namespace

const Budgets::Matching& Budgets::Of(const StoredPod& pod) {
  const PodProfile& identity = *pod.identity;
  const auto [entry, is_new] = matching_.try_emplace(&identity);
  if (!is_new) return entry->second;
  const auto budgets = snapshot_.All<DisruptionBudget>().Under(identity.name_space);
  if (budgets.empty()) return entry->second;
  std::vector<LabelBits>& required = bits_by_namespace_[identity.name_space];
  for (const auto& budget : budgets.subspan(required.size()))
    required.push_back(BitsRequiredBy(budget->selector.value_or(LabelSelector())));
  const LabelBits lacking = ~identity.labels.Bits();
  for (size_t i = 0; i < required.size(); ++i) {
    if ((required[i] & lacking) != 0) continue;
    const std::optional<LabelSelector>& selector = budgets[i]->selector;
    if (selector && identity.labels.Match(*selector)) entry->second.push_back(budgets[i].get());
  }
  return entry->second;
}

std::optional<Reason> Budgets::WhyNot(const std::vector<const StoredPod*>& evicted) {
  absl::flat_hash_map<const DisruptionBudget*, int32_t> needed;
  for (const StoredPod* pod : evicted) {
    const Matching& matching = Of(*pod);
    if (matching.empty() || IsExempt(*pod)) continue;
    const DisruptionBudget& budget = *matching[0];
    if (matching.size() > 1)
      return Refusal(
          budget, *pod,
          absl::StrCat("overlaps with ", KeyOf(*matching[1]), ", so no eviction is allowed"));
    if (IsFree(*pod, budget)) continue;
    const int32_t allowed = budget.disruptions_allowed;
    const int32_t spent = spent_[&budget];
    if (allowed < 1) return Refusal(budget, *pod, "allows no disruption");
    if (spent + ++needed[&budget] <= allowed || (in_turns_ && spent == 0)) continue;
    return Refusal(
        budget, *pod,
        absl::StrCat("allows ", allowed, allowed == 1 ? " disruption" : " disruptions",
                     spent > 0 ? absl::StrCat(", and other nodes in the plan take ", spent)
                               : ", and this node needs more"));
  }
  return std::nullopt;
}

void Budgets::Spend(const std::vector<const StoredPod*>& evicted) {
  for (const StoredPod* pod : evicted) {
    for (const DisruptionBudget* budget : Of(*pod)) spent_[budget] += IsFree(*pod, *budget) ? 0 : 1;
  }
}

}  // namespace plimsoll::scaling
