#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "client/cli/commands.h"
#include "client/cli/what_if_command.h"
#include "client/cli/workload_options.h"
#include "estimator_core/base/words.h"
#include "kube/files/unknown_kinds.h"
#include "kube/kinds/file_objects.h"
#include "kube/kinds/running_pods.h"
#include "kube/release/custom_kinds.h"
#include "kube/release/release_files.h"

namespace plimsoll::cli {
namespace {

constexpr const char* kRolloutHelp =
    R"(Prints whether a release would roll out, and if not, where it sticks and why. It changes nothing.

  plimsoll rollout -f web.yaml
  helm template shop ./chart | plimsoll rollout -f - -n shop
  plimsoll rollout -k overlays/production --all-clusters

Exits with 1 if the release would stick, and with 2 if it cannot tell, in any cluster.
)";

using RolledWorkload = v1::RolloutResponse::Workload;

struct RolloutOptions : WhatIfCommand {
  WorkloadOptions workloads;

  void ValidateAll(Problems& problems) const {
    Validate(problems);
    if (!workloads.NamesFiles()) problems.emplace_back("give the release, by -f or -k");
    if (!workloads.name_space.empty()) kube::RequireName("-n", workloads.name_space, problems);
  }
};

// The `change` of a workload that runs already, and whose controller is not modelled.
constexpr const char* kNotPlayed = "unknown";

struct ReleaseInFiles {
  v1::RolloutRequest request;
  // What an answer says of each object with a pod template, if it does not play it.
  std::set<std::string> omissions;
};

absl::Status AddCustomWorkloads(kube::FileObjects& custom, const std::string& home,
                                kube::ObjectSource& cluster, kube::Remarks& remarks,
                                ReleaseInFiles& out) {
  PLIMSOLL_ASSIGN_OR_RETURN(auto entries, custom.Read(home, cluster, remarks));
  for (auto& [object, position, workload] : entries) {
    // Only a new one is played, and that has no pods to go by.
    kube::ObjectStore no_pods;
    PLIMSOLL_RETURN_IF_ERROR(kube::UseRunningPods(no_pods, workload, remarks));
    PLIMSOLL_RETURN_IF_ERROR(internal::AddCustomToRelease(object, workload, out.request, remarks));
    if (kube::HoldsPodTemplate(object.manifest()))
      out.omissions.insert(
          internal::UpdateNotPlayed(object.type.kind, object.name_space, object.name));
  }
  return absl::OkStatus();
}

absl::StatusOr<ReleaseInFiles> ReadRelease(const RolloutOptions& options, Gate& gate) {
  std::string home = options.workloads.name_space;
  if (home.empty() && options.all_clusters.wanted) home = "default";
  PLIMSOLL_ASSIGN_OR_RETURN(home, options.estimator.NamespaceOr(home, options.cluster));
  PLIMSOLL_ASSIGN_OR_RETURN(const auto table, options.workloads.kinds.Load());
  ReleaseInFiles release;
  v1::RolloutRequest& request = release.request;
  kube::FileObjects custom(table);
  kube::WorkloadFiles files;
  files.take_first = [&](const kube::Manifest& manifest, kube::Remarks& remarks) {
    return custom.Take(manifest, files) ? true
                                        : internal::AddToRelease(manifest, home, request, remarks);
  };
  PLIMSOLL_RETURN_IF_ERROR(options.workloads.ReadFiles(files));
  const auto cluster = options.estimator.address.empty() && !options.all_clusters.wanted
                           ? options.cluster.Objects(table)
                           : ClusterSource::NoObjects();
  PLIMSOLL_RETURN_IF_ERROR(AddCustomWorkloads(custom, home, *cluster, files.remarks, release));
  gate.Add(files.remarks);
  if (request.workloads().empty())
    return absl::InvalidArgumentError(
        options.workloads.NamesOfFiles() +
        ": holds no Deployment, StatefulSet, DaemonSet or other workload");
  for (v1::ReleasedWorkload& each : *request.mutable_workloads())
    each.mutable_workload()->set_new_namespace(
        files.namespaces.contains(each.workload().namespace_()));
  return release;
}

// The estimator names a custom kind's rows by the kind that they are played as.
void NameCustomRows(const ReleaseInFiles& release, v1::RolloutResponse& response, Gate& gate) {
  for (int i = 0; i < response.workloads_size() && i < release.request.workloads_size(); ++i) {
    const std::string& kind = release.request.workloads(i).kind();
    if (!absl::StrContains(kind, '.')) continue;
    RolledWorkload& row = *response.mutable_workloads(i);
    row.set_kind(kind.substr(0, kind.find('.')));
    const std::string not_played = internal::UpdateNotPlayed(
        row.kind(), row.namespace_(), row.name().substr(0, row.name().find('/')));
    if (std::ranges::count(response.not_modelled(), not_played) > 0) row.set_change(kNotPlayed);
  }
  for (const std::string& what : response.not_modelled()) {
    if (release.omissions.contains(what))
      gate.Add({{kube::Remark::Weight::kOmission, "the rollout cannot play " + what}});
  }
}

std::string RolloutAsText(const v1::RolloutResponse& response) {
  const auto stuck =
      std::ranges::count_if(response.workloads(), std::not_fn(&RolledWorkload::completes));
  std::string text = "The release rolls out\n";
  if (stuck > 0) {
    text = absl::StrCat("The release sticks, in ", stuck, " of ",
                        Counted(response.workloads_size(), "workload"), "\n");
  } else if (!response.completes()) {
    text = "The release preempts pods that then find no node\n";
  } else if (std::ranges::count(response.workloads(), kNotPlayed, &RolledWorkload::change) > 0) {
    text = "What can be played of the release rolls out\n";
  }
  std::vector<std::vector<std::string>> rows = {
      {"WORKLOAD", "CHANGE", "REPLICAS", "PEAK", "SERVING", "OUTCOME"}};
  for (const RolledWorkload& each : response.workloads()) {
    if (each.change() == kNotPlayed) {
      rows.push_back({WorkloadTitle(each), kNotPlayed, absl::StrCat(each.replicas()), "-", "-",
                      "is not played"});
      continue;
    }
    rows.push_back({WorkloadTitle(each), Printable(each.change()), absl::StrCat(each.replicas()),
                    absl::StrCat(each.peak()), absl::StrCat(each.serving()),
                    each.completes() ? "completes"
                                     : absl::StrCat("sticks at step ", each.stuck_at_step(), " of ",
                                                    std::max(each.steps(), 1), ": ",
                                                    Printable(each.reason().message()))});
  }
  absl::StrAppend(&text, ExactnessAsText(response.exact(), response.not_modelled()), "\n",
                  FormatTable(rows), VictimsAsText(response.victims()));
  for (const RolledWorkload& each : response.workloads())
    text += SuggestionsAsText(WorkloadTitle(each), each.suggestions());
  return text;
}

kube::Json RolloutAsDocument(const v1::RolloutResponse& response) {
  const auto workload = [](const RolledWorkload& each) {
    kube::Json entry = WorkloadEntry(each);
    entry.update({{"change", each.change()},
                  {"completes", each.completes()},
                  {"replicas", each.replicas()},
                  {"peak", each.peak()},
                  {"serving", each.serving()},
                  {"steps", each.steps()}});
    if (each.change() == kNotPlayed)
      entry.update({{"completes", nullptr}, {"peak", nullptr}, {"serving", nullptr}});
    if (each.completes()) return entry;
    entry["stuckAtStep"] = each.stuck_at_step();
    entry = WithReason(entry, each.reason());
    entry["suggestions"] = SuggestionsAsDocument(each.suggestions());
    return entry;
  };
  kube::Json document = {{"completes", response.completes()},
                         {"exact", response.exact()},
                         {"workloads", ListOf(response.workloads(), workload)}};
  document.update(VictimsAsDocument(response.victims()));
  return document;
}

int ExitCodeOfRollouts(const std::vector<ClusterAnswer<v1::RolloutResponse>>& answers, Gate& gate) {
  std::vector<std::string> failures;
  for (const auto& answer : answers) {
    if (!answer.response.ok()) return Fail("the outcome is unknown for some clusters");
    gate.Add(answer.Of("the outcome"), answer.response->exact(), answer.response->not_modelled());
    if (!answer.response->completes()) failures.push_back(answer.Of("the release would stick"));
  }
  return gate.ExitCode(Printable(absl::StrJoin(failures, "; ")));
}

}  // namespace

int RunRollout(const std::vector<std::string>& arguments) {
  RolloutOptions options;
  FlagSet flags("plimsoll rollout", kRolloutHelp);
  options.workloads.AddFileFlags(flags);
  options.AddLastFlags(flags);
  const auto validate = [&](Problems& problems) { options.ValidateAll(problems); };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  Gate gate(/*requires_count=*/true, options.strict);
  const absl::StatusOr<ReleaseInFiles> release = ReadRelease(options, gate);
  if (!release.ok()) return Fail(release.status().message());
  std::set<std::string> namespaces;
  for (const v1::ReleasedWorkload& each : release->request.workloads()) {
    if (kube::IsName(each.workload().namespace_())) namespaces.insert(each.workload().namespace_());
  }
  auto answers = options.Ask(&client::Estimator::Rollout, release->request,
                             {.kinds = Needs::KindsForWhatIf(), .deployed = namespaces});
  if (!answers.ok()) return Fail(answers.status().message());
  for (auto& answer : *answers) {
    if (answer.response.ok()) NameCustomRows(*release, *answer.response, gate);
  }
  options.Print(*answers, RolloutAsText, RolloutAsDocument, gate);
  return FlushOutput(ExitCodeOfRollouts(*answers, gate));
}

}  // namespace plimsoll::cli
