#include "estimator_core/survey/headroom.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "estimator_core/base/in_parallel.h"
#include "estimator_core/rules/admission/device_claims.h"
#include "estimator_core/rules/admission/replacements.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/simulation/owners.h"

namespace plimsoll::internal {
namespace {

// A running pod has what webhooks add, which a template lacks.
AdmittedPod NextPodLike(const Snapshot& snapshot, const StoredPod& sample, const Reason* refusal) {
  const StoredSpec& spec = *sample.spec;
  PodProfile identity = *sample.identity;
  const size_t claims = identity.claims.size();
  // Such claims are named after their pod, and the next pod gets its own.
  std::erase_if(identity.claims, [&](const std::string& claim) {
    return claim.ends_with("-" + sample.name) || claim.starts_with(sample.name + "-");
  });
  const bool has_own_claims = identity.claims.size() < claims;
  AdmittedPod pod = AsAdmitted(spec, std::move(identity));
  pod.shape = ShapeOfStored(snapshot, pod.profile.name_space, spec);
  // More pods can go to a node that the template names, though no replacement leaves it.
  if (refusal != nullptr && refusal->rule == "nodeName") {
    pod.spec.node_name = refusal->subject;
  } else if (refusal != nullptr) {
    pod.refusal = *refusal;
  }
  if (has_own_claims) pod.spec.not_modelled.emplace_back("the volumes of a new replica");
  NoteIfHidden(snapshot, Kind::kResourceQuota, pod.spec.not_modelled);
  if (const std::string what = UnplannableIn(snapshot, spec); !what.empty()) {
    pod.refusal = Unplannable(what);
    pod.spec.not_modelled.push_back(what);
  }
  return pod;
}

}  // namespace

absl::StatusOr<std::vector<WorkloadHeadroom>> SurveyWorkloads(const Snapshot& snapshot,
                                                              ShouldStop should_stop, int threads) {
  Owners owners(snapshot);
  std::vector<WorkloadHeadroom> workloads;
  std::vector<const StoredPod*> newest;
  absl::flat_hash_map<size_t, size_t> positions;
  const auto take = [&](const StoredPod& pod) {
    const StoredSpec& spec = *pod.spec;
    if (!spec.controller || spec.controller->kind == "Job" ||
        spec.role != StoredSpec::Role::kOrdinary || pod.identity->terminating)
      return;
    const auto [entry, is_new] = positions.try_emplace(owners.Of(pod), workloads.size());
    if (is_new) {
      workloads.push_back({owners[entry->first].name});
      newest.push_back(&pod);
    }
    ++workloads[entry->second].pods;
    const StoredPod*& sample = newest[entry->second];
    if (std::tie(pod.times.created, pod.name) > std::tie(sample->times.created, sample->name))
      sample = &pod;
  };
  snapshot.nodes->present.ForEach(
      [&](Slot slot) { std::ranges::for_each(snapshot.PodsOn(slot), take); });
  snapshot.stuck_pods.ForEach([&](const auto& pod) { take(*pod); });

  Replacements replacements(snapshot);
  std::vector<const Reason*> refusals;
  refusals.reserve(newest.size());
  for (const StoredPod*& pod : newest) {
    refusals.push_back(replacements.WhyNone(*pod));
    pod = &replacements.Of(*pod);
  }
  InParallel(workloads.size(), threads, should_stop, [&](size_t i, ShouldStop should_stop_part) {
    constexpr int32_t kMostToPlace = 1000;
    workloads[i].more = FitAdmitted(snapshot, NextPodLike(snapshot, *newest[i], refusals[i]),
                                    kMostToPlace, should_stop_part)
                            .value_or(FitAnswer());
  });
  if (should_stop()) return OutOfTime();
  std::ranges::sort(workloads, {}, [](const WorkloadHeadroom& each) {
    return std::tie(each.more.sets, each.name.name_space, each.name.name, each.name.kind);
  });
  return workloads;
}

}  // namespace plimsoll::internal
