#include "estimator_core/simulation/population.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "estimator_core/search/prospects.h"

namespace plimsoll::internal {
namespace {

Trial::Options ForEvictions(Trial::Options options) {
  options.evicts = true;
  return options;
}

// A pod that has not started counts as starting now.
uint32_t StartOf(const StoredPod& pod) {
  return pod.times.started != 0 ? pod.times.started : UINT32_MAX;
}

// A replacement gets new claims for its ephemeral volumes, so the old ones do not hold it anywhere.
void DropEphemeralClaims(ReplicaGroup& group) {
  for (const std::string& volume : group.sample->spec->ephemeral_volumes)
    std::erase(group.unshared_claims, absl::StrCat(group.sample->name, "-", volume));
}

}  // namespace

Population::Population(const Snapshot& snapshot, Owners& owners, PodList list, Options options,
                       ShouldStop should_stop)
    : snapshot_(snapshot),
      owners_(owners),
      victims_taken_below_(options.victims_below),
      victims_below_(options.victims_below),
      replacements_(snapshot),
      trial_(snapshot, TakeIn(std::move(list), options), ForEvictions(options.trial), should_stop),
      scorer_(trial_),
      weights_(Prospects::WeightsFor(trial_)),
      quotas_(snapshot),
      budgets_(snapshot),
      charges_of_(groups_),
      budgets_of_(groups_),
      lacks_room_(trial_.classes()) {
  if (should_stop()) return;
  std::vector<size_t> groups;
  for (Slot slot = 0; slot + 1 < first_on_.size(); ++slot) {
    groups.clear();
    for (auto [pod, end] = PodsOn(slot); pod < end; ++pod) groups.push_back(bound_[pod].group);
    if (!groups.empty()) trial_.TrackPods(slot, groups);
  }
}

const StoredPod& Population::Edited(const StoredPod* pod, const Options& options) {
  if (!options.edit || owners_.Of(*pod) != options.edited_workload) return *pod;
  std::shared_ptr<StoredSpec>& spec = edited_specs_[pod->spec.get()];
  if (!spec) options.edit(*(spec = std::make_shared<StoredSpec>(*pod->spec)));
  return edited_pods_.emplace_back(StoredPod{pod->name, spec, pod->identity, pod->times});
}

// Returns the pod's group. For the first pod of a group, it also finds what replaces them.
size_t Population::AddBound(const StoredPod& pod, PodList& list, const Options& options) {
  const size_t group = list.Add(pod);
  if (group < groups_) return group;
  groups_ = group + 1;
  if (const Reason* refusal = replacements_.WhyNone(pod)) refusals_[group] = refusal;
  const StoredPod& next = Edited(&replacements_.Of(pod), options);
  if (&next != &pod) successors_[group] = list.Add(next);
  return group;
}

SortedPods Population::TakeIn(PodList list, Options& options) {
  const NodeSet nodes = options.trial.nodes ? *options.trial.nodes : snapshot_.nodes->All();
  const bool takes_victims = snapshot_.bound.AnyBelow(options.victims_below);
  for (Slot slot = 0; slot < snapshot_.nodes->slots; ++slot) {
    first_on_.push_back(bound_.size());
    if (!nodes.Contains(slot)) continue;
    for (const StoredPod& pod : snapshot_.PodsOn(slot)) {
      if (const std::optional<int64_t> ordinal =
              pod.times.is_unready ? OrdinalOf(pod) : std::nullopt)
        unready_ordinals_[owners_.Of(pod)].push_back(*ordinal);
      if ((takes_victims && pod.spec->priority < options.victims_below) ||
          (options.takes_bound && options.takes_bound(pod, slot))) {
        bound_.push_back({&pod, static_cast<uint32_t>(AddBound(pod, list, options)), slot,
                          pod.spec->priority, StartOf(pod)});
      }
    }
  }
  first_on_.push_back(bound_.size());

  std::vector<const StuckPod*> stuck;
  snapshot_.stuck_pods.ForEach([&](const std::shared_ptr<const StuckPod>& pod) {
    if (options.takes_pending && options.takes_pending(*pod)) stuck.push_back(pod.get());
  });
  std::ranges::sort(stuck, {}, [](const StuckPod* pod) {
    return std::tie(pod->since, pod->name_space, pod->name);
  });
  for (const StuckPod* pod : stuck)
    pending_.push_back(
        {pod, list.AddUnbound(Edited(pod, options)), owners_.Of(*pod), OrdinalOf(*pod)});

  SortedPods sorted = std::move(list).Sort(snapshot_, /*are_bound=*/true);
  for (ReplicaGroup& group : sorted.groups) {
    if (group.sample != nullptr) DropEphemeralClaims(group);
  }
  groups_ = sorted.groups.size();
  return sorted;
}

const QuotaLedger::Charges& Population::ChargesOf(size_t group) {
  static const auto* const kNone = new QuotaLedger::Charges();
  if (snapshot_.All<ResourceQuota>().empty()) return *kNone;
  if (charges_of_[group] != nullptr) return *charges_of_[group];
  const StoredPod* sample = trial_.group(group).sample;
  const AdmittedPod& pod = trial_.context().new_pods()[trial_.group(group).pod];
  const std::string& name_space = pod.profile.name_space;
  const auto [entry, is_new] = charges_.try_emplace(
      {sample != nullptr ? static_cast<const void*>(sample->spec.get()) : &pod, name_space});
  if (is_new)
    entry->second = quotas_.ChargesFor(
        name_space,
        sample != nullptr ? ShapeOfStored(snapshot_, name_space, *sample->spec) : pod.shape);
  charges_of_[group] = &entry->second;
  return entry->second;
}

const BudgetLedger::Numbers& Population::BudgetsOf(size_t group) {
  std::optional<BudgetLedger::Numbers>& numbers = budgets_of_[group];
  if (!numbers)
    numbers = budgets_.has_any() ? budgets_.Selecting(*trial_.group(group).sample)
                                 : BudgetLedger::Numbers();
  return *numbers;
}

}  // namespace plimsoll::internal
