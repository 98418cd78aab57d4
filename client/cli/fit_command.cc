#include <algorithm>
#include <iostream>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/all_clusters.h"
#include "client/cli/commands.h"
#include "client/cli/estimator_source.h"
#include "client/cli/fit_result.h"
#include "client/cli/outcome_output.h"
#include "client/cli/terminal.h"
#include "client/cli/workload_options.h"
#include "kube/convert/selectors.h"
#include "support/log.h"

namespace plimsoll::cli {
namespace {

constexpr const char* kFitHelp =
    R"(Prints how many more replicas of a workload fit in a cluster, and why no more.

  plimsoll fit -f deployment.yaml
  plimsoll fit deployment/web -n shop --explain
  plimsoll fit --cpu 2 --memory 4Gi --per-label topology.kubernetes.io/zone
  helm template shop ./chart | plimsoll fit -f - --together --require 1
  plimsoll fit -f training.yaml --together --within example.com/rack
  plimsoll fit raycluster/demo
  plimsoll fit --gpu 8 --cpu 32
  plimsoll fit -f training.yaml --preempt
  plimsoll fit statefulset/db --without-nodes topology.kubernetes.io/zone=zone-a
  plimsoll fit -f deployment.yaml --all-clusters --estimator-address HOST

Exits with 1 if fewer fit than --require asks for, or a node then lacks room for a DaemonSet, and
with 2 if it cannot tell, in any cluster.
)";

struct FitOptions {
  WorkloadOptions workloads;
  bool together = false;
  std::vector<std::string> within;
  std::vector<std::string> without_nodes;
  bool preempt = false;
  int required = 0;
  std::string require_in = "each";
  SuggestOption suggest;
  bool strict = false;
  std::string output;
  bool explain = false;
  bool per_node = false;
  std::string per_label;
  ClusterSource cluster;
  EstimatorSource estimator;
  AllClusters all_clusters;

  void AddFlags(FlagSet& flags) {
    workloads.AddFlags(flags);
    flags.Section("The question");
    flags.Add("--together", together,
              "Count whole sets of all the workloads, each with its replicas");
    flags.AddEach(
        "--within", "LABEL", [this](const std::string& text) { return AddWithin(text); },
        "With --together: each set lies in one domain of these node labels, the widest first");
    flags.AddList("--without-nodes", "SELECTOR", without_nodes,
                  "Count as if the nodes with these labels were gone. May be repeated");
    flags.Add("--preempt", preempt,
              "Count as if pods of a lower priority were evicted to make room");
    flags.Add("--require", required,
              "Exit with 1 if fewer than this many fit, and say what would help");
    flags.Add("--require-in", require_in,
              "With --all-clusters: each cluster, any one of them, or their sum");
    flags.Add("--strict", strict, "Exit with 2 if any count is not exact");
    flags.Section("The answer");
    flags.Add("-o,--output", output, "json or yaml, for programs");
    flags.Add(
        "--explain", explain,
        "Add the nodes that each rule excludes, how the request adds up, and stranded capacity");
    flags.Add("--per-node", per_node, "Add the new replicas on each node");
    flags.Add("--per-label", per_label, "Add the new replicas for each value of this node label");
    suggest.AddFlag(flags);
    cluster.AddFlags(flags);
    estimator.AddFlags(flags);
    all_clusters.AddFlags(flags);
  }

  absl::Status AddWithin(const std::string& text) {
    for (const absl::string_view part : absl::StrSplit(text, ',')) {
      const std::string label(absl::StripAsciiWhitespace(part));
      const auto is_in_label = [](char each) {
        return absl::ascii_isalnum(each) || each == '.' || each == '/' || each == '-' ||
               each == '_';
      };
      if (label.empty() || !std::ranges::all_of(label, is_in_label))
        return absl::InvalidArgumentError(Quoted(label) + " is not the key of a node label");
      if (std::ranges::count(within, label) > 0)
        return absl::InvalidArgumentError(Quoted(label) + " is given twice");
      within.push_back(label);
    }
    return absl::OkStatus();
  }

  Needs NeedsOfCluster() const {
    return preempt ? Needs{.kinds = Needs::KindsForWhatIf()} : Needs();
  }

  void Validate(Problems& problems) const {
    workloads.Validate(problems);
    cluster.Validate(problems);
    estimator.client.Validate(problems);
    all_clusters.Validate(cluster, estimator, problems);
    if ((!estimator.address.empty() || !all_clusters.dir.empty()) && workloads.references.empty() &&
        (cluster.NamesKubeconfig() || !cluster.snapshot_files.empty())) {
      problems.emplace_back(
          absl::StrCat("choose one cluster: ",
                       estimator.address.empty() ? "--clusters-dir" : "--estimator-address",
                       ", --snapshot, or --kubeconfig and --context"));
    }
    ValidateOutput(output, problems);
    if (!within.empty() && !together) problems.emplace_back("--within: needs --together");
    if (require_in != "each" && require_in != "any" && require_in != "sum")
      problems.push_back("--require-in: " + Quoted(require_in) + " is not each, any or sum");
    if (require_in != "each" && (!all_clusters.wanted || required == 0))
      problems.emplace_back("--require-in: needs --all-clusters and --require");
    if (required < 0) problems.emplace_back("--require: must not be negative");
    if (int{together} + int{per_node} + int{!per_label.empty()} > 1)
      problems.emplace_back("choose one of --together, --per-node and --per-label");
    for (const std::string& selector : without_nodes) {
      const absl::Status status = kube::ParseSelector(selector).status();
      if (!status.ok()) problems.push_back(absl::StrCat("--without-nodes: ", status.message()));
    }
  }
};

absl::StatusOr<FitResult> QuestionAbout(std::vector<kube::CountedWorkload> workloads,
                                        bool together) {
  FitResult question{.workloads = std::move(workloads), .together = together};
  for (size_t i = 0; i < question.workloads.size(); ++i) {
    const kube::CountedWorkload& each = question.workloads[i];
    PLIMSOLL_ASSIGN_OR_RETURN(std::vector<v1::Workload> all,
                              each.Times(together ? each.replicas : 1));
    for (size_t j = 0; j < all.size(); ++j)
      question.pods.push_back({i, each.parts[j % each.parts.size()].role, std::move(all[j])});
  }
  return question;
}

bool CanBePlaced(const FitResult& question) {
  return question.pods.size() == 1 && question.pods[0].workload.replicas() == 1 &&
         !question.of_daemons();
}

absl::StatusOr<std::vector<FitResult>> QuestionsIn(const FitOptions& options, Gate& gate) {
  const bool ask_kubeconfig = (options.estimator.address.empty() && !options.all_clusters.wanted) ||
                              !options.workloads.references.empty();
  PLIMSOLL_ASSIGN_OR_RETURN(auto workloads,
                            options.workloads.Load(options.cluster, ask_kubeconfig, gate));
  std::vector<FitResult> questions;
  if (options.together) {
    DropHelmTests(workloads);
    std::erase_if(workloads, [](const auto& each) { return each.replicas == 0; });
    if (workloads.empty())
      return absl::InvalidArgumentError("--together: every workload has 0 replicas");
    PLIMSOLL_ASSIGN_OR_RETURN(questions.emplace_back(),
                              QuestionAbout(std::move(workloads), /*together=*/true));
    return questions;
  }
  for (const kube::CountedWorkload& workload : workloads) {
    PLIMSOLL_ASSIGN_OR_RETURN(questions.emplace_back(),
                              QuestionAbout({workload}, /*together=*/false));
    if ((options.per_node || !options.per_label.empty()) && !CanBePlaced(questions.back()))
      Warn(workload.Title() + " gets no placement, which is only for replicas of one pod");
  }
  return questions;
}

// An estimator from before gangs does not pass these on.
void AddNotModelled(const v1::FitRequest& request, v1::FitResponse& answer) {
  for (const v1::Workload& workload : request.workloads()) {
    for (const std::string& what : workload.not_modelled()) {
      answer.set_exact(false);
      if (std::ranges::count(answer.not_modelled(), Printable(what)) == 0)
        answer.add_not_modelled(Printable(what));
    }
  }
}

absl::Status Ask(const FitOptions& options, client::Estimator& estimator, FitResult& result) {
  v1::FitRequest request;
  request.set_cluster(result.cluster.empty() ? options.estimator.cluster_name : result.cluster);
  for (const FitResult::Pods& pods : result.pods) *request.add_workloads() = pods.workload;
  request.mutable_within()->Add(options.within.begin(), options.within.end());
  request.mutable_without_nodes()->Add(options.without_nodes.begin(), options.without_nodes.end());
  if (options.per_node && CanBePlaced(result)) request.set_per_node(true);
  if (!options.per_label.empty() && CanBePlaced(result)) request.set_per_label(options.per_label);
  request.set_preempt(options.preempt);
  request.set_required(result.of_daemons() || options.require_in != "each" ? 0 : options.required);
  request.set_suggest_seconds(options.suggest.seconds());
  PLIMSOLL_ASSIGN_OR_RETURN(result.answer, estimator.Fit(request));
  if (options.preempt && !result.answer.has_without_preemption())
    return absl::UnimplementedError("this estimator is too old for --preempt");
  if ((!options.within.empty() || NeedsGangs(request.workloads())) && !result.answer.knows_gangs())
    return absl::UnimplementedError(kTooOldForGangs);
  AddNotModelled(request, result.answer);
  return absl::OkStatus();
}

absl::Status AskOneCluster(const FitOptions& options, std::vector<FitResult>& results) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto estimator,
                            options.estimator.Open(options.cluster, options.NeedsOfCluster()));
  for (FitResult& result : results) PLIMSOLL_RETURN_IF_ERROR(Ask(options, *estimator, result));
  return absl::OkStatus();
}

// Turns the questions into one of each for every cluster.
absl::Status AskAllClusters(const FitOptions& options, std::vector<FitResult>& results) {
  PLIMSOLL_ASSIGN_OR_RETURN(
      const auto members,
      options.all_clusters.List(options.cluster, options.estimator, options.NeedsOfCluster()));
  const std::vector<FitResult> questions = results;
  results.resize(members.size() * questions.size());
  ForEachAtOnce(members.size(), [&](size_t member) {
    const auto estimator = members[member].open();
    for (size_t i = 0; i < questions.size(); ++i) {
      FitResult& result = results[member * questions.size() + i] = questions[i];
      result.cluster = members[member].name;
      result.problem = estimator.ok() ? Ask(options, **estimator, result) : estimator.status();
    }
  });
  return absl::OkStatus();
}

absl::StatusOr<std::vector<FitResult>> Fit(const FitOptions& options, Gate& gate) {
  PLIMSOLL_ASSIGN_OR_RETURN(std::vector<FitResult> results, QuestionsIn(options, gate));
  PLIMSOLL_RETURN_IF_ERROR(options.all_clusters.wanted ? AskAllClusters(options, results)
                                                       : AskOneCluster(options, results));
  const auto kept_all_nodes = [](const FitResult& each) {
    return each.problem.ok() && each.answer.nodes_removed() == 0;
  };
  if (!options.without_nodes.empty() && std::ranges::all_of(results, kept_all_nodes)) {
    // A slip in the selector must not pass a gate.
    constexpr const char* kNoMatch = "--without-nodes matches no node";
    if (options.required > 0) return absl::InvalidArgumentError(kNoMatch);
    Warn(kNoMatch);
  } else if (!options.without_nodes.empty()) {
    std::set<std::string> untouched;
    for (const FitResult& result : results) {
      if (kept_all_nodes(result)) untouched.insert(result.cluster);
    }
    if (!untouched.empty())
      Warn("--without-nodes matches no node in " + absl::StrJoin(untouched, ", "));
  }
  return results;
}

void Weigh(const std::vector<FitResult>& results, Gate& gate) {
  std::set<std::string> clusters;
  for (const FitResult& result : results) {
    if (!result.problem.ok()) continue;
    const v1::FitResponse& answer = result.answer;
    const std::string who = absl::StrCat(result.together ? "the set" : TitleOf(result.workloads[0]),
                                         result.cluster.empty() ? "" : " in ", result.cluster);
    if (clusters.insert(result.cluster).second) gate.Add(answer.freshness(), result.cluster);
    gate.Add("the count for " + who, answer.exact(), answer.not_modelled());
    for (const std::string& warning : answer.warnings()) Warn(absl::StrCat(who, ": ", warning));
  }
}

int64_t NodesWithoutRoom(const FitResult& result) {
  int64_t nodes = 0;
  for (const auto& report : result.answer.daemons()) nodes += report.nodes_without_room();
  return nodes;
}

// Each question's count is the least, the most or the sum of the clusters'. An unknown one is 0.
int64_t FewestOfAnyQuestion(const std::vector<FitResult>& results, const std::string& require_in) {
  const auto questions =
      static_cast<size_t>(std::ranges::count(results, results[0].cluster, &FitResult::cluster));
  int64_t fewest = INT64_MAX;
  for (size_t question = 0; question < questions; ++question) {
    if (results[question].of_daemons()) continue;
    std::vector<int64_t> counts;
    for (size_t i = question; i < results.size(); i += questions)
      counts.push_back(results[i].problem.ok() ? results[i].answer.replicas() : 0);
    fewest = std::min(fewest, require_in == "sum"   ? std::reduce(counts.begin(), counts.end())
                              : require_in == "any" ? std::ranges::max(counts)
                                                    : std::ranges::min(counts));
  }
  return fewest;
}

// Empty if all that must fit does.
std::string ShortfallOf(const std::vector<FitResult>& results, const FitOptions& options) {
  const int required = options.required;
  if (FewestOfAnyQuestion(results, options.require_in) < required) {
    const std::map<std::string, std::string> where = {
        {"each", ""}, {"any", " in any one cluster"}, {"sum", " in all clusters together"}};
    return absl::StrCat("fewer than the required ", required, " fit", where.at(options.require_in));
  }
  const bool lacks_room = std::ranges::any_of(
      results, [](const FitResult& each) { return NodesWithoutRoom(each) > 0; });
  return required > 0 && lacks_room ? "some nodes lack room for a DaemonSet" : "";
}

std::string TextOf(const FitOptions& options, const std::vector<FitResult>& results) {
  const TextStyle style{options.explain, WantsColour(),
                        options.per_node ? "NODE" : options.per_label};
  std::vector<std::string> parts;
  if (options.all_clusters.wanted) parts.push_back(FormatAsClusterTable(results));
  const bool wants_details =
      parts.empty() || style.explain || !style.placement_by.empty() || options.preempt;
  for (const FitResult& result : results) {
    const bool has_more_to_say =
        !result.answer.suggestions().empty() || NodesWithoutRoom(result) > 0;
    if (!result.problem.ok() || (!wants_details && !has_more_to_say)) continue;
    parts.push_back((result.cluster.empty() ? "" : "Cluster " + Printable(result.cluster) + "\n") +
                    FormatAsText(result, style));
  }
  return absl::StrJoin(parts, "\n");
}

}  // namespace

int RunFit(const std::vector<std::string>& arguments) {
  FitOptions options;
  FlagSet flags("plimsoll fit [KIND/NAME...]", kFitHelp);
  options.AddFlags(flags);
  if (const auto exit_code =
          ParseOrExit(flags, arguments, [&](Problems& problems) { options.Validate(problems); }))
    return *exit_code;

  Gate gate(options.required > 0, options.strict);
  const absl::StatusOr<std::vector<FitResult>> results = Fit(options, gate);
  if (!results.ok()) return Fail(results.status().message());
  Weigh(*results, gate);
  if (options.output.empty()) {
    std::cout << TextOf(options, *results);
  } else {
    std::cout << FormatDocument(AsDocument(*results), options.output);
  }

  const std::string shortfall = ShortfallOf(*results, options);
  // An unknown cluster can only add to the most or the sum, but may lack room for a DaemonSet.
  const auto matters = [&](const FitResult& each) {
    return !each.problem.ok() &&
           (options.require_in == "each" || options.strict || !shortfall.empty() ||
            std::ranges::any_of(each.workloads, &kube::CountedWorkload::is_daemon));
  };
  if (std::ranges::any_of(*results, matters))
    return FlushOutput(Fail("the count is unknown for some clusters"));
  return FlushOutput(gate.ExitCode(shortfall));
}

}  // namespace plimsoll::cli
