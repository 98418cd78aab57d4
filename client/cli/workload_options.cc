#include "client/cli/workload_options.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "kube/files/folders.h"
#include "kube/kinds/kueue.h"

namespace plimsoll::cli {
namespace {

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

v1::Workload PodWith(const std::vector<FlagRequest>& requests) {
  v1::Workload pod;
  pod.set_replicas(1);
  k8s::Container& container = *pod.mutable_pod_template()->mutable_spec()->add_containers();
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

// Kubernetes' own kinds come first, so "job" is not Volcano's.
absl::StatusOr<kube::GroupKind> ParseKind(const std::string& text, const kube::KindTable& table) {
  absl::StatusOr<kube::GroupKind> type = kube::ParseGroupKind(text);
  if (type.ok() && FindKind(type->group, type->kind)) return type;
  const absl::StatusOr<const kube::KindEntry*> entry = table.FindByName(text);
  if (!entry.ok()) return absl::FailedPreconditionError(entry.status().message());
  return *entry != nullptr ? (*entry)->type : type;
}

}  // namespace

std::vector<std::string> JoinKindAndNames(const std::vector<std::string>& arguments,
                                          const kube::KindTable& table) {
  const auto has_slash = [](const std::string& word) { return absl::StrContains(word, '/'); };
  if (arguments.size() < 2 || std::ranges::any_of(arguments, has_slash) ||
      !ParseKind(arguments[0], table).ok()) {
    return arguments;
  }
  std::vector<std::string> references;
  for (size_t i = 1; i < arguments.size(); ++i)
    references.push_back(arguments[0] + "/" + arguments[i]);
  return references;
}

bool NeedsGangs(const google::protobuf::RepeatedPtrField<v1::Workload>& workloads) {
  return std::ranges::any_of(workloads, [](const v1::Workload& each) {
    return each.on_each_node() || !each.gangs().empty() || kube::RequiresTopology(each);
  });
}

void DropHelmTests(std::vector<kube::CountedWorkload>& workloads) {
  std::erase_if(workloads, [](const kube::CountedWorkload& each) {
    if (each.is_helm_test) Warn(each.Title() + " is left out, since only `helm test` runs it");
    return each.is_helm_test;
  });
}

absl::StatusOr<Reference> ParseReference(const std::string& text, const kube::KindTable& table) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('/', 1));
  if (!kube::IsName(parts.second))
    return absl::InvalidArgumentError(Quoted(text) + " is not a workload such as deployment/web");
  PLIMSOLL_ASSIGN_OR_RETURN(kube::GroupKind type, ParseKind(parts.first, table));
  return Reference{std::move(type), parts.second};
}

void WorkloadOptions::AddFileFlags(FlagSet& flags) {
  flags.Section("Which workloads");
  flags.AddList("-f,--filename", "FILE", files,
                "A manifest, a directory of them, or - for standard input. May be repeated");
  flags.Add("-R,--recursive", is_recursive, "Read the subdirectories of those directories too");
  flags.AddList("-k,--kustomize", "DIR", kustomizations, "What `kubectl kustomize DIR` prints");
  flags.Add("-n,--namespace", name_space, "For workloads that name none");
  kinds.AddFlag(flags);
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

v1::Workload WorkloadOptions::DescribedPod() const { return PodWith(RequestsIn(*this)); }

}  // namespace plimsoll::cli
