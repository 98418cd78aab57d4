#include "client/cli/workload_options.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/workloads.h"

namespace plimsoll::cli {
namespace {

using kube::WorkloadManifest;

// Strict enough that a name can go into a URL as it is.
bool IsName(const std::string& name) {
  return !name.empty() && absl::ascii_isalnum(name[0]) &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string::npos;
}

absl::StatusOr<WorkloadManifest> Find(const std::string& reference, const std::string& name_space,
                                      const ClusterSource& cluster) {
  // kubectl's, in the order of kWorkloadKinds.
  constexpr std::array<absl::string_view, kube::kWorkloadKinds.size()> kShortNames = {
      "deploy", "sts", "rs", "job", "cj", "po"};
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(reference, absl::MaxSplits('/', 1));
  const std::string lower = absl::AsciiStrToLower(parts.first);
  for (size_t i = 0; i < kShortNames.size(); ++i) {
    const Kind kind = kube::kWorkloadKinds[i];
    const KindNames& names = NamesOf(kind);
    const absl::string_view type = absl::StripSuffix(lower, absl::StrCat(".", names.group));
    if (type != kShortNames[i] && type != names.plural && type != absl::AsciiStrToLower(names.kind))
      continue;
    if (!IsName(parts.second) || !IsName(name_space)) break;
    PLIMSOLL_ASSIGN_OR_RETURN(v1::Workload workload,
                              cluster.FindWorkload(kind, name_space, parts.second));
    return WorkloadManifest{kind, std::move(workload)};
  }
  return absl::InvalidArgumentError(absl::StrCat(
      Quoted(reference), " is not a workload such as deployment/web; a file goes after -f"));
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
  if (!name_space.empty() && !IsName(name_space))
    problems.push_back(absl::StrCat("-n: ", Quoted(name_space), " is not a namespace's name"));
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
