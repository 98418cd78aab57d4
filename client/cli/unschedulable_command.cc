#include <algorithm>
#include <iostream>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "client/cli/commands.h"
#include "client/cli/estimator_source.h"
#include "client/cli/outcome_output.h"
#include "client/cli/terminal.h"
#include "client/cli/workload_options.h"
#include "estimator_core/base/errors.h"
#include "kube/files/documents.h"
#include "support/log.h"

namespace plimsoll::cli {
namespace {

using Request = v1::ListUnschedulableRequest;
using Response = v1::ListUnschedulableResponse;

constexpr const char* kUnschedulableHelp =
    R"(Prints how many of a workload's pods the descheduler would count as unschedulable, and
kube-scheduler's reasons. With -A it does so for every workload, and says what would help.

  plimsoll unschedulable deployment/web -n shop
  plimsoll unschedulable Rollout.argoproj.io/web --unschedulable-threshold 0s
  plimsoll unschedulable -A
)";

struct UnschedulableOptions {
  std::vector<std::string> references;
  std::string name_space;
  absl::Duration threshold = absl::Minutes(5);
  bool all_namespaces = false;
  SuggestOption suggest;
  std::string output;
  ClusterSource cluster;
  EstimatorSource estimator;

  void AddFlags(FlagSet& flags) {
    flags.AddArguments(references);
    flags.Add("-n,--namespace", name_space, "Default: the kubeconfig context's");
    flags.Add("-A,--all-namespaces", all_namespaces, "Every workload that has unschedulable pods");
    suggest.AddFlag(flags);
    flags.Add("--unschedulable-threshold", threshold,
              "A pod counts once it has been unschedulable for longer than this");
    flags.Add("-o,--output", output, "json or yaml, for programs");
    cluster.AddFlags(flags);
    estimator.AddFlags(flags);
  }

  void Validate(Problems& problems) const {
    if (JoinKindAndNames(references).size() != (all_namespaces ? 0 : 1))
      problems.emplace_back("give one workload, such as deployment/web, or else -A");
    if (all_namespaces && !name_space.empty()) problems.emplace_back("choose one of -n and -A");
    if (!name_space.empty()) kube::RequireName("-n", name_space, problems);
    if (threshold < absl::ZeroDuration())
      problems.emplace_back("--unschedulable-threshold: must not be negative");
    ValidateOutput(output, problems);
    estimator.ValidateAsOnlySource(cluster, problems);
  }
};

absl::StatusOr<Request> RequestFor(const UnschedulableOptions& options) {
  Request request;
  request.set_cluster(options.estimator.cluster_name);
  request.set_threshold_seconds(absl::ToDoubleSeconds(options.threshold));
  if (options.all_namespaces) {
    request.set_all_workloads(true);
    request.set_suggest_seconds(options.suggest.seconds());
    return request;
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const Reference workload,
                            ParseReference(JoinKindAndNames(options.references)[0]));
  request.set_group(workload.type.group);
  request.set_kind(workload.type.kind);
  request.set_name(workload.name);
  PLIMSOLL_ASSIGN_OR_RETURN(*request.mutable_namespace_(),
                            options.estimator.NamespaceOr(options.name_space, options.cluster));
  return request;
}

absl::StatusOr<Response> Ask(const UnschedulableOptions& options, const Request& request) {
  std::vector<Kind> kinds(kOwnerKinds.begin(), kOwnerKinds.end());
  kinds.push_back(Kind::kPod);
  if (options.all_namespaces) kinds = Needs::KindsForWhatIf();
  PLIMSOLL_ASSIGN_OR_RETURN(
      const auto estimator,
      options.estimator.Open(
          options.cluster,
          {.kinds = kinds, .scope = {request.namespace_()}, .needs_nodes = false}));
  return estimator->ListUnschedulable(request);
}

// The time is 0 if the pod's condition has none.
kube::Json SinceAsDocument(int64_t since) {
  return since == 0 ? kube::Json()
                    : kube::Json(kube::FormatTimestamp(absl::FromUnixSeconds(since)));
}

kube::Json DocumentOf(const Request& request, const Response& response) {
  kube::Json pods = kube::Json::array();
  for (const Response::Pod& pod : response.pods()) {
    pods.push_back({{"name", pod.name()},
                    {"since", SinceAsDocument(pod.since())},
                    {"counted", pod.counted()},
                    {"message", pod.message()}});
  }
  return {{"kind", request.kind()},
          {"namespace", request.namespace_()},
          {"name", request.name()},
          {"thresholdSeconds", request.threshold_seconds()},
          {"unschedulableReplicas", response.replicas()},
          {"tooRecent", response.too_recent()},
          {"pods", pods}};
}

std::string TextOf(const Request& request, const Response& response, absl::Duration threshold) {
  std::string text =
      absl::StrCat(request.kind(), " ", Printable(request.namespace_()), "/", request.name(), ": ",
                   response.replicas(), response.replicas() == 1 ? " replica" : " replicas",
                   " unschedulable for more than ", absl::FormatDuration(threshold));
  if (response.too_recent() > 0)
    absl::StrAppend(&text, ", and ", response.too_recent(), " for less");
  text += '\n';

  std::map<std::string, std::vector<std::vector<std::string>>> rows_by_message;
  for (const Response::Pod& pod : response.pods()) {
    const absl::Duration age = absl::Seconds(absl::ToUnixSeconds(absl::Now()) - pod.since());
    rows_by_message[pod.message()].push_back(
        {"  " + Printable(pod.name()),
         pod.since() == 0 ? "unknown" : absl::FormatDuration(std::max(age, absl::ZeroDuration())),
         pod.counted() ? "" : "not counted yet"});
  }
  for (const auto& [message, rows] : rows_by_message) {
    absl::StrAppend(&text, "\n",
                    message.empty() ? "No message from the scheduler" : Printable(message), "\n",
                    FormatTable(rows));
  }
  if (const int left_out = response.replicas() + response.too_recent() - response.pods_size())
    absl::StrAppend(&text, "\nNewer pods not shown: ", left_out, "\n");
  return text;
}

kube::Json DocumentOfAll(const Request& request, const Response& response) {
  const auto workload = [](const Response::Workload& each) {
    kube::Json entry = WorkloadEntry(each);
    entry.update({{"unschedulableReplicas", each.replicas()},
                  {"tooRecent", each.too_recent()},
                  {"since", SinceAsDocument(each.since())},
                  {"schedulerMessage", each.message()}});
    if (each.has_reason()) entry = WithReason(entry, each.reason());
    entry["suggestions"] = SuggestionsAsDocument(each.suggestions());
    return entry;
  };
  return {{"thresholdSeconds", request.threshold_seconds()},
          {"unschedulableReplicas", response.replicas()},
          {"tooRecent", response.too_recent()},
          {"workloads", ListOf(response.workloads(), workload)},
          {"warnings", ListOf(response.warnings())}};
}

std::string TextOfAll(const Response& response, absl::Duration threshold) {
  if (response.workloads().empty()) return "No pod is unschedulable\n";
  std::vector<std::vector<std::string>> rows = {
      {"WORKLOAD", "PODS", "FOR OVER " + absl::FormatDuration(threshold), "LIMITED BY"}};
  std::string help;
  for (const Response::Workload& each : response.workloads()) {
    const bool is_explained =
        each.has_reason() && each.reason().rule() != "fits" && each.reason().rule() != "daemon";
    rows.push_back({WorkloadTitle(each), absl::StrCat(each.replicas() + each.too_recent()),
                    absl::StrCat(each.replicas()),
                    Printable(is_explained ? each.reason().message()
                                           : "the scheduler says: " + each.message())});
    help += SuggestionsAsText(WorkloadTitle(each), each.suggestions());
  }
  return FormatTable(rows) + help;
}

}  // namespace

int RunUnschedulable(const std::vector<std::string>& arguments) {
  UnschedulableOptions options;
  FlagSet flags("plimsoll unschedulable [KIND/NAME]", kUnschedulableHelp);
  options.AddFlags(flags);
  const auto validate = [&](Problems& problems) { options.Validate(problems); };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  const absl::StatusOr<Request> request = RequestFor(options);
  if (!request.ok()) return Fail(request.status().message());
  const absl::StatusOr<Response> response = Ask(options, *request);
  if (!response.ok()) return Fail(response.status().message());
  std::ranges::for_each(response->warnings(), Warn);
  if (!options.output.empty()) {
    std::cout << FormatDocument(options.all_namespaces ? DocumentOfAll(*request, *response)
                                                       : DocumentOf(*request, *response),
                                options.output);
  } else {
    std::cout << (options.all_namespaces ? TextOfAll(*response, options.threshold)
                                         : TextOf(*request, *response, options.threshold));
  }
  return FlushOutput(0);
}

}  // namespace plimsoll::cli
