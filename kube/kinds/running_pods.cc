#include "kube/kinds/running_pods.h"

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/quantity.h"
#include "kube/files/bind.h"

namespace plimsoll::kube {
namespace {

absl::StatusOr<std::optional<k8s::Pod>> NewestPod(ObjectSource& cluster,
                                                  const std::string& name_space,
                                                  const LabelMap& labels) {
  std::optional<k8s::Pod> newest;
  if (labels.empty()) return newest;
  PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<KeptObject> found,
                            cluster.List({{"", "Pod"}, name_space, "", labels}));
  for (const KeptObject& object : found) {
    k8s::Pod pod;
    PLIMSOLL_RETURN_IF_ERROR(Bind(*object.body, pod, BindAs::kStored));
    const std::string& phase = pod.status().phase();
    if (phase == "Succeeded" || phase == "Failed" || pod.metadata().has_deletion_timestamp())
      continue;
    if (!newest || pod.metadata().creation_timestamp().seconds() >
                       newest->metadata().creation_timestamp().seconds())
      newest = std::move(pod);
  }
  return newest;
}

std::map<std::string, Quantity> RequestsOf(const k8s::PodSpec& pod) {
  std::map<std::string, Quantity> sums;
  for (const k8s::Container& container : pod.containers()) {
    auto amounts = container.resources().requests();
    amounts.insert(container.resources().limits().begin(), container.resources().limits().end());
    for (const auto& [name, amount] : amounts)
      sums[name] = sums[name] + Quantity::Parse(amount.string()).value_or(Quantity());
  }
  return sums;
}

bool AsksForMore(const k8s::PodSpec& pod, const k8s::PodSpec& than) {
  std::map<std::string, Quantity> other = RequestsOf(than);
  return std::ranges::any_of(RequestsOf(pod),
                             [&](const auto& each) { return other[each.first] < each.second; });
}

void CopyPod(const k8s::Pod& pod, v1::Workload& out) {
  k8s::PodTemplateSpec& copy = *out.mutable_pod_template();
  *copy.mutable_metadata()->mutable_labels() = pod.metadata().labels();
  *copy.mutable_spec() = pod.spec();
  copy.mutable_spec()->clear_node_name();
  // A claim that is named after the pod is its own, and a new pod gets another.
  bool has_own_claims = false;
  for (k8s::Volume& volume : *copy.mutable_spec()->mutable_volumes()) {
    if (!absl::StrContains(volume.inlined().persistent_volume_claim().claim_name(),
                           pod.metadata().name()))
      continue;
    volume.clear_inlined();
    has_own_claims = true;
  }
  if (has_own_claims && out.volume_claim_templates().empty())
    out.add_not_modelled("the claims that an operator makes for each pod");
}

}  // namespace

absl::Status UseRunningPods(ObjectSource& cluster, CountedWorkload& workload, Remarks& remarks) {
  if (workload.estimate.empty()) return absl::OkStatus();
  const auto tell = [&](const std::string& what) {
    remarks.push_back({Remark::Weight::kNote, absl::StrCat(workload.Title(), ": ", what)});
  };
  for (CountedWorkload::Part& part : workload.parts) {
    const std::string pods = absl::StrCat(part.role, part.role.empty() ? "" : " ", "pods");
    const k8s::PodSpec& stated = part.workload.pod_template().spec();
    const auto found = NewestPod(cluster, workload.name_space, part.identity);
    if (!found.ok())
      tell(absl::StrCat("cannot look for its running ", pods, ": ", found.status().message()));
    std::optional<k8s::Pod> pod = found.value_or(std::nullopt);
    if (pod && workload.is_from_file && AsksForMore(stated, pod->spec())) {
      tell(absl::StrCat("its ", pods, " ask for more than the running ",
                        Quoted(pod->metadata().name()), ", which is therefore not used"));
      pod.reset();
    }
    if (pod) {
      tell(absl::StrCat("its ", pods, " are taken to be like ", Quoted(pod->metadata().name())));
      CopyPod(*pod, part.workload);
      if (workload.is_from_file)
        part.workload.add_not_modelled("what the file changes in the pods that run");
    } else if (stated.containers().empty()) {
      return absl::FailedPreconditionError(
          absl::StrCat(workload.Title(), " has no running ", pods,
                       ", and its kind has nothing to estimate from"));
    } else {
      part.workload.add_not_modelled(
          absl::StrCat(workload.estimate, " (an estimate, with no running pod to go by)"));
    }
  }
  workload.estimate.clear();
  return absl::OkStatus();
}

}  // namespace plimsoll::kube
