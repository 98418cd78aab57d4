#include "client/cli/workload_options.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/workloads.h"

namespace plimsoll::cli {
namespace {

using kube::WorkloadManifest;

absl::StatusOr<WorkloadManifest> Find(const std::string& text, const std::string& name_space,
                                      const ClusterSource& cluster) {
  const absl::StatusOr<Reference> reference = ParseReference(text);
  const std::optional<Kind> kind =
      reference.ok() ? FindKind(reference->type.group, reference->type.kind) : std::nullopt;
  if (!kind || std::ranges::count(kube::kWorkloadKinds, *kind) == 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(text), " is not a workload such as deployment/web; a file goes after -f"));
  }
  PLIMSOLL_ASSIGN_OR_RETURN(v1::Workload workload,
                            cluster.FindWorkload(*kind, name_space, reference->name));
  return WorkloadManifest{*kind, std::move(workload)};
}

WorkloadManifest PodWith(const std::string& cpu, const std::string& memory) {
  WorkloadManifest pod{Kind::kPod};
  pod.workload.set_replicas(1);
  k8s::Container& container =
      *pod.workload.mutable_pod_template()->mutable_spec()->add_containers();
  container.set_name("main");
  auto& requests = *container.mutable_resources()->mutable_requests();
  if (!cpu.empty()) requests["cpu"].set_string(cpu);
  if (!memory.empty()) requests["memory"].set_string(memory);
  return pod;
}

}  // namespace

absl::StatusOr<Reference> ParseReference(const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('/', 1));
  if (!kube::IsName(parts.second))
    return absl::InvalidArgumentError(Quoted(text) + " is not a workload such as deployment/web");
  PLIMSOLL_ASSIGN_OR_RETURN(kube::GroupKind type, kube::ParseGroupKind(parts.first));
  return Reference{std::move(type), parts.second};
}

void WorkloadOptions::AddFlags(FlagSet& flags) {
  flags.Section("Which workloads");
  flags.AddArguments(references);
  flags.AddList("-f,--filename", "FILE", files,
                "A manifest, a directory of them, or - for standard input. May be repeated");
  flags.Add("--cpu", cpu, "A pod that requests this much CPU, such as 2 or 500m");
  flags.Add("--memory", memory, "A pod that requests this much memory, such as 4Gi");
  flags.Add("-n,--namespace", name_space, "For workloads that name none");
}

void WorkloadOptions::Validate(Problems& problems) const {
  const bool describes_pod = !cpu.empty() || !memory.empty();
  if (describes_pod == (!files.empty() || !references.empty())) {
    problems.emplace_back(
        "give workloads, as in -f web.yaml or deployment/web, or else --cpu and --memory");
  }
  if (!name_space.empty()) kube::RequireName("-n", name_space, problems);
  for (const auto& [flag, text] : {std::pair("--cpu: ", cpu), std::pair("--memory: ", memory)}) {
    const absl::StatusOr<Quantity> quantity = text.empty() ? Quantity() : Quantity::Parse(text);
    if (quantity.ok() && !quantity->negative()) continue;
    problems.push_back(
        absl::StrCat(flag, quantity.ok() ? "must not be negative" : quantity.status().message()));
  }
}

absl::StatusOr<std::vector<WorkloadManifest>> WorkloadOptions::Load(const ClusterSource& cluster,
                                                                    bool ask_kubeconfig) const {
  kube::WorkloadFiles loaded;
  for (const std::string& path : files) PLIMSOLL_RETURN_IF_ERROR(kube::LoadWorkloads(path, loaded));
  std::vector<WorkloadManifest>& manifests = loaded.workloads;
  if (!loaded.skipped_kinds.empty()) {
    Warn("the count leaves out these kinds in the files, unless the cluster has them already: " +
         absl::StrJoin(loaded.skipped_kinds, ", "));
  }
  if (!files.empty() && manifests.empty()) {
    return absl::InvalidArgumentError(
        absl::StrJoin(files, ", ") +
        ": holds no Pod, Deployment, ReplicaSet, StatefulSet, Job or CronJob");
  }
  std::string home = name_space.empty() ? "default" : name_space;
  if (name_space.empty() && ask_kubeconfig) {
    PLIMSOLL_ASSIGN_OR_RETURN(home, cluster.DefaultNamespace());
  }
  for (const std::string& reference : references) {
    PLIMSOLL_ASSIGN_OR_RETURN(manifests.emplace_back(), Find(reference, home, cluster));
  }
  if (manifests.empty()) manifests.push_back(PodWith(cpu, memory));

  for (auto& [kind, workload, is_helm_test] : manifests) {
    if (workload.namespace_().empty()) workload.set_namespace_(home);
    for (const k8s::PersistentVolumeClaim& claim : loaded.claims) {
      const std::string& own = claim.metadata().namespace_();
      if ((own.empty() ? home : own) == workload.namespace_()) *workload.add_new_claims() = claim;
    }
    if (!name_space.empty() && workload.namespace_() != name_space) {
      return absl::InvalidArgumentError(
          absl::StrCat(NamesOf(kind).kind, " ", Quoted(workload.name()), " is in namespace ",
                       Quoted(workload.namespace_()), ", but -n says ", Quoted(name_space)));
    }
  }
  return std::move(manifests);
}

}  // namespace plimsoll::cli
