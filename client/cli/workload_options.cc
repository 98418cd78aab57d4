#include "client/cli/workload_options.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/workloads.h"
#include "kube/files/folders.h"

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

// What the flags ask for: each flag, the resource that it is about, and the amount.
struct FlagRequest {
  std::string flag;
  std::string resource;
  std::string amount;
};

std::vector<FlagRequest> RequestsIn(const WorkloadOptions& options) {
  std::vector<FlagRequest> requests = {{"--cpu", "cpu", options.cpu},
                                       {"--memory", "memory", options.memory},
                                       {"--gpu", "nvidia.com/gpu", options.gpus}};
  std::erase_if(requests, [](const FlagRequest& each) { return each.amount.empty(); });
  for (const std::string& text : options.resources) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
    requests.push_back({"--resource", parts.first, parts.second});
  }
  return requests;
}

// Empty if there is none.
std::string ProblemWith(const FlagRequest& request) {
  const std::string& name = request.resource;
  if (name.empty() || request.amount.empty()) return "must be NAME=AMOUNT, such as amd.com/gpu=1";
  if (!IsPodLevelResource(name) && name != kEphemeralStorage && !absl::StrContains(name, '/'))
    return Quoted(name) + " is not cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME";
  const absl::StatusOr<Quantity> amount = Quantity::Parse(request.amount);
  if (!amount.ok()) return std::string(amount.status().message());
  if (amount->negative()) return "must not be negative";
  return IsExtendedResource(name) && amount->millis() % 1000 != 0 ? "must be a whole number" : "";
}

WorkloadManifest PodWith(const std::vector<FlagRequest>& requests) {
  WorkloadManifest pod{Kind::kPod};
  pod.workload.set_replicas(1);
  k8s::Container& container =
      *pod.workload.mutable_pod_template()->mutable_spec()->add_containers();
  container.set_name("main");
  k8s::ResourceRequirements& resources = *container.mutable_resources();
  for (const auto& [flag, resource, amount] : requests) {
    (*resources.mutable_requests())[resource].set_string(amount);
    // The API server takes these only with an equal limit.
    if (IsExtendedResource(resource) || IsHugePages(resource))
      (*resources.mutable_limits())[resource].set_string(amount);
  }
  return pod;
}

// As for kubectl, a value of -f may be a list with commas, and each entry a pattern.
std::vector<std::string> PathsIn(const std::string& value) {
  if (std::error_code ignored; std::filesystem::exists(value, ignored)) return {value};
  std::vector<std::string> paths;
  for (const absl::string_view pattern : absl::StrSplit(value, ','))
    std::ranges::move(kube::PathsMatching(std::string(pattern)), std::back_inserter(paths));
  return paths;
}

absl::StatusOr<kube::WorkloadFiles> LoadFiles(const WorkloadOptions& options, Gate& gate) {
  kube::WorkloadFiles loaded;
  PLIMSOLL_RETURN_IF_ERROR(options.ReadFiles(loaded));
  if (!loaded.skipped_kinds.empty()) {
    loaded.remarks.push_back(
        {kube::Remark::Weight::kDoubt,
         "the count leaves out these kinds in the files, unless the cluster has them already: " +
             absl::StrJoin(loaded.skipped_kinds, ", ")});
  }
  gate.Add(loaded.remarks);
  if (!options.NamesFiles() || !loaded.workloads.empty()) return loaded;
  return absl::InvalidArgumentError(absl::StrCat(
      options.NamesOfFiles(),
      ": holds no Pod, Deployment, ReplicaSet, ReplicationController, StatefulSet, Job or "
      "CronJob"));
}

// Applying the same object twice leaves the later one.
void KeepLastOfEach(const std::string& home, std::vector<WorkloadManifest>& manifests) {
  std::vector<WorkloadManifest> kept;
  std::map<std::tuple<Kind, std::string, std::string>, size_t> positions;
  for (WorkloadManifest& manifest : manifests) {
    const v1::Workload& workload = manifest.workload;
    const auto [earlier, is_new] = positions.try_emplace(
        {manifest.kind, workload.namespace_().empty() ? home : workload.namespace_(),
         workload.name()},
        kept.size());
    if (is_new || workload.name().empty()) {
      kept.push_back(std::move(manifest));
      continue;
    }
    Warn(absl::StrCat(NamesOf(manifest.kind).kind, " ", Quoted(workload.name()),
                      " is in the files twice; as with kubectl apply, the later one counts"));
    kept[earlier->second] = std::move(manifest);
  }
  manifests.swap(kept);
}

}  // namespace

std::vector<std::string> JoinKindAndNames(const std::vector<std::string>& arguments) {
  const auto has_slash = [](const std::string& word) { return absl::StrContains(word, '/'); };
  if (arguments.size() < 2 || std::ranges::any_of(arguments, has_slash) ||
      !kube::ParseGroupKind(arguments[0]).ok()) {
    return arguments;
  }
  std::vector<std::string> references;
  for (size_t i = 1; i < arguments.size(); ++i)
    references.push_back(arguments[0] + "/" + arguments[i]);
  return references;
}

void DropHelmTests(std::vector<WorkloadManifest>& manifests) {
  std::erase_if(manifests, [](const WorkloadManifest& each) {
    if (each.is_helm_test) {
      Warn(absl::StrCat(NamesOf(each.kind).kind, " ", Quoted(each.workload.name()),
                        " is left out, since only `helm test` runs it"));
    }
    return each.is_helm_test;
  });
}

absl::StatusOr<Reference> ParseReference(const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('/', 1));
  if (!kube::IsName(parts.second))
    return absl::InvalidArgumentError(Quoted(text) + " is not a workload such as deployment/web");
  PLIMSOLL_ASSIGN_OR_RETURN(kube::GroupKind type, kube::ParseGroupKind(parts.first));
  return Reference{std::move(type), parts.second};
}

void WorkloadOptions::AddFileFlags(FlagSet& flags) {
  flags.Section("Which workloads");
  flags.AddList("-f,--filename", "FILE", files,
                "A manifest, a directory of them, or - for standard input. May be repeated");
  flags.Add("-R,--recursive", is_recursive, "Read the subdirectories of those directories too");
  flags.AddList("-k,--kustomize", "DIR", kustomizations, "What `kubectl kustomize DIR` prints");
  flags.Add("-n,--namespace", name_space, "For workloads that name none");
}

void WorkloadOptions::AddFlags(FlagSet& flags) {
  AddFileFlags(flags);
  flags.AddArguments(references);
  flags.Add("--cpu", cpu, "A pod that requests this much CPU, such as 2 or 500m");
  flags.Add("--memory", memory, "A pod that requests this much memory, such as 4Gi");
  flags.Add("--gpu", gpus, "A pod that requests this many of nvidia.com/gpu");
  flags.AddList("--resource", "NAME=AMOUNT", resources,
                "A pod that requests this much of any resource. May be repeated");
}

void WorkloadOptions::Validate(Problems& problems) const {
  if (DescribesPod() == (NamesFiles() || !references.empty())) {
    problems.emplace_back(
        "give workloads, as in -f web.yaml or deployment/web, or else --cpu and --memory");
  }
  if (!name_space.empty()) kube::RequireName("-n", name_space, problems);
  std::set<std::string> seen;
  for (const FlagRequest& request : RequestsIn(*this)) {
    std::string problem = ProblemWith(request);
    if (problem.empty() && !seen.insert(request.resource).second)
      problem = Quoted(request.resource) + " is asked for twice";
    if (!problem.empty()) problems.push_back(absl::StrCat(request.flag, ": ", problem));
  }
}

absl::Status WorkloadOptions::ReadFiles(kube::WorkloadFiles& out) const {
  for (const std::string& value : files) {
    for (const std::string& path : PathsIn(value))
      PLIMSOLL_RETURN_IF_ERROR(kube::LoadWorkloads(path, out, is_recursive));
  }
  for (const std::string& folder : kustomizations)
    PLIMSOLL_RETURN_IF_ERROR(kube::LoadKustomization(folder, out));
  return absl::OkStatus();
}

std::string WorkloadOptions::NamesOfFiles() const {
  return absl::StrJoin(files.empty() ? kustomizations : files, ", ");
}

absl::StatusOr<std::vector<WorkloadManifest>> WorkloadOptions::Load(const ClusterSource& cluster,
                                                                    bool ask_kubeconfig,
                                                                    Gate& gate) const {
  PLIMSOLL_ASSIGN_OR_RETURN(kube::WorkloadFiles loaded, LoadFiles(*this, gate));
  std::vector<WorkloadManifest>& manifests = loaded.workloads;
  std::string home = name_space.empty() ? "default" : name_space;
  if (name_space.empty() && ask_kubeconfig) {
    PLIMSOLL_ASSIGN_OR_RETURN(home, cluster.DefaultNamespace());
  }
  KeepLastOfEach(home, manifests);
  for (const std::string& reference : JoinKindAndNames(references)) {
    PLIMSOLL_ASSIGN_OR_RETURN(manifests.emplace_back(), Find(reference, home, cluster));
  }
  if (manifests.empty()) manifests.push_back(PodWith(RequestsIn(*this)));

  for (auto& [kind, workload, is_helm_test] : manifests) {
    if (workload.namespace_().empty()) workload.set_namespace_(home);
    workload.set_new_namespace(loaded.namespaces.contains(workload.namespace_()));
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
