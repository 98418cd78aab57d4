#include <unistd.h>

#include <iostream>
#include <map>

#include "absl/time/clock.h"
#include "client/cli/all_clusters.h"
#include "client/cli/commands.h"
#include "client/cli/plan_command.h"
#include "client/report/report.h"
#include "support/log.h"

namespace plimsoll::cli {
namespace {

using internal::ClusterAnswers;

constexpr const char* kReportHelp =
    R"(Prints how a cluster or a fleet is doing: what needs action, what is used, free and stranded, what
still fits, what is pending, whether each zone can be lost, and what consolidation would save.

  plimsoll report
  plimsoll report --snapshot cluster.json -o html > report.html
  plimsoll report --all-clusters -o markdown

It changes nothing. It exits with 2 if a cluster is unknown, and otherwise with 0 whatever it finds.
)";

using Form = std::string (*)(const kube::Json&);

const std::map<std::string, Form>& Forms() {
  static const auto* const kForms = new std::map<std::string, Form>{
      {"text", internal::ReportAsText},
      {"html", internal::ReportAsHtml},
      {"csv", internal::ReportAsCsv},
      {"markdown", internal::ReportAsMarkdown},
      {"yaml", kube::FormatYaml},
      {"json", [](const kube::Json& report) { return kube::FormatJson(report); }}};
  return *kForms;
}

// Empty if the value is.
std::string FlagFor(const char* flag, const std::string& value) {
  return value.empty() ? "" : absl::StrCat(" ", flag, "=", internal::ShellWord(Printable(value)));
}

struct ReportOptions {
  std::string output = "text";
  std::string pool_label;
  std::string node_groups_file;
  client::PlanOptions plan{.time_limit = absl::Seconds(4)};
  ClusterSource cluster;
  EstimatorSource estimator{.client = {.timeout = absl::Minutes(2)}};
  AllClusters all_clusters;

  void AddFlags(FlagSet& flags) {
    flags.Add("-o,--output", output, "text, html, json, yaml, csv or markdown");
    flags.Add(
        "--pool-label", pool_label,
        "The node label that names a pool. Default: `pool`, a provider's, or the instance type");
    flags.Section("Consolidation");
    flags.Add("--node-groups", node_groups_file,
              "A YAML or JSON file with the node groups. Default: as the nodes' labels suggest");
    plan.AddPricesFlag(flags);
    plan.AddTimeLimitFlag(flags, "How long to search. Default: 4s");
    cluster.AddFlags(flags);
    estimator.AddFlags(flags);
    all_clusters.AddFlags(flags);
  }

  void Validate(Problems& problems) const {
    if (!Forms().contains(output))
      problems.push_back("-o: " + Quoted(output) +
                         " is not text, html, json, yaml, csv or markdown");
    plan.Validate(problems);
    estimator.ValidateAsOnlySource(cluster, problems);
    all_clusters.Validate(cluster, estimator, problems);
    if (!all_clusters.dir.empty() && (cluster.NamesKubeconfig() || !cluster.snapshot_files.empty()))
      problems.emplace_back(
          "choose one cluster: --clusters-dir, --snapshot, or --kubeconfig and --context");
  }

  // The name is empty without --all-clusters.
  std::string FlagsToReach(const AllClusters::Member& which) const {
    const std::string& member = which.name;
    if (!estimator.address.empty()) {
      const TlsFiles& tls = estimator.client.tls;
      return FlagFor("--estimator-address", estimator.address) +
             (estimator.client.port == client::ClientOptions().port
                  ? ""
                  : FlagFor("--scheduler-estimator-port", absl::StrCat(estimator.client.port))) +
             FlagFor("--cluster-name", member.empty() ? estimator.cluster_name : member) +
             FlagFor("--scheduler-estimator-ca-file", tls.ca) +
             FlagFor("--scheduler-estimator-cert-file", tls.certificate) +
             FlagFor("--scheduler-estimator-key-file", tls.key) +
             (estimator.client.skip_server_verification ? " --insecure-skip-estimator-verify" : "");
    }
    if (!which.file.empty()) return FlagFor("--kubeconfig", which.file);
    std::string flags = FlagFor("--kubeconfig", cluster.kubeconfig.path) +
                        FlagFor("--context", member.empty() ? cluster.kubeconfig.context : member);
    for (const std::string& file : cluster.snapshot_files) flags += FlagFor("--snapshot", file);
    return flags;
  }

  // For a report on one cluster.
  std::string NameOfCluster() const {
    for (const std::string& name :
         {estimator.cluster_name, cluster.kubeconfig.context, estimator.address}) {
      if (!name.empty()) return name;
    }
    return cluster.snapshot_files.empty() ? "of the current context" : cluster.snapshot_files[0];
  }
};

// On a terminal, in a line that the next step rewrites. With "" it clears that line.
void ShowStep(const std::string& step) {
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\x1b[K" + Printable(step.substr(0, 70)) + "\r";
}

absl::StatusOr<v1::PlanConsolidationResponse> AskForSaving(const ReportOptions& options,
                                                           const kube::NodeGroups& groups,
                                                           const std::string& cluster,
                                                           client::Estimator& estimator) {
  v1::PlanConsolidationRequest request = options.plan.ConsolidationRequest();
  request.mutable_rules()->set_cluster(cluster);
  *request.mutable_rules()->mutable_node_groups() = groups;
  if (groups.empty()) {
    const auto inferred = InferNodeGroups(estimator, cluster, options.plan.prices);
    if (absl::IsNotFound(inferred.status()))
      return absl::NotFoundError(
          "no label of a provider names the nodes' groups, so it needs --node-groups");
    PLIMSOLL_ASSIGN_OR_RETURN(*request.mutable_rules()->mutable_node_groups(), inferred);
  }
  return estimator.PlanConsolidation(request);
}

// `cluster` is the estimator's name for it, which may be empty.
void Gather(const ReportOptions& options, const kube::NodeGroups& groups,
            const std::string& cluster, client::Estimator& estimator, ClusterAnswers& answers) {
  const auto ask = [&]<typename Request, typename Response>(
                       const char* step,
                       absl::StatusOr<Response> (client::Estimator::*call)(const Request&),
                       Request request) {
    ShowStep(absl::StrCat(step, ": ", answers.name));
    request.set_cluster(cluster);
    return (estimator.*call)(request);
  };
  v1::SurveyRequest survey;
  survey.set_pool_label(options.pool_label);
  answers.survey = ask("1 of 5, headroom", &client::Estimator::Survey, survey);
  if (absl::IsUnimplemented(answers.survey.status()))
    answers.survey = absl::UnimplementedError("this estimator is too old for a report");
  if (!answers.survey.ok()) return;
  answers.hpas = ask("2 of 5, HPAs", &client::Estimator::ExplainHpas, v1::ExplainHpasRequest());
  v1::ListUnschedulableRequest pending;
  pending.set_all_workloads(true);
  // It finds the reasons in this time, before any suggestion.
  pending.set_suggest_seconds(1);
  answers.pending = ask("3 of 5, pending pods", &client::Estimator::ListUnschedulable, pending);
  v1::SurviveRequest zones;
  zones.set_each(internal::kReportZoneLabel);
  const bool has_zones =
      std::ranges::count(answers.survey->areas(), "zone", &v1::SurveyResponse::Area::scope) > 0;
  answers.losses =
      has_zones ? ask("4 of 5, zones", &client::Estimator::Survive, zones) : v1::SurviveResponse();
  ShowStep("5 of 5, consolidation: " + answers.name);
  answers.plan = AskForSaving(options, groups, cluster, estimator);
}

// A cluster that cannot be reached is no error here, but a file that cannot be read is.
absl::StatusOr<std::vector<ClusterAnswers>> GatherAll(const ReportOptions& options) {
  kube::NodeGroups groups;
  if (!options.node_groups_file.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(groups, kube::LoadNodeGroups(options.node_groups_file));
  }
  const Needs needs{
      .kinds = Needs::KindsForWhatIf(), .hpas = kube::HpaScope(), .hpas_are_optional = true};
  std::vector<AllClusters::Member> members = {
      {"", [&] { return options.estimator.Open(options.cluster, needs); }}};
  if (options.all_clusters.wanted) {
    PLIMSOLL_ASSIGN_OR_RETURN(members,
                              options.all_clusters.List(options.cluster, options.estimator, needs));
  }
  std::vector<ClusterAnswers> all(members.size());
  ForEachAtOnce(members.size(), [&](size_t i) {
    const std::string& member = members[i].name;
    all[i].name = member.empty() ? options.NameOfCluster() : member;
    all[i].source_flags = options.FlagsToReach(members[i]);
    const auto estimator = members[i].open();
    if (estimator.ok()) {
      Gather(options, groups, member.empty() ? options.estimator.cluster_name : member, **estimator,
             all[i]);
    } else {
      all[i].survey = estimator.status();
    }
  });
  ShowStep("");
  if (!options.cluster.snapshot_files.empty()) PLIMSOLL_RETURN_IF_ERROR(all[0].survey.status());
  return all;
}

}  // namespace

int RunReport(const std::vector<std::string>& arguments) {
  ReportOptions options;
  FlagSet flags("plimsoll report", kReportHelp);
  options.AddFlags(flags);
  const auto validate = [&](Problems& problems) { options.Validate(problems); };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  absl::StatusOr<std::vector<ClusterAnswers>> answers = GatherAll(options);
  if (!answers.ok()) return Fail(answers.status().message());
  for (ClusterAnswers& each : *answers) {
    each.plan_flags = FlagFor("--node-groups", options.node_groups_file) +
                      FlagFor("--prices", flags.Given("--prices").value_or(""));
  }
  kube::Json clusters = ListOf(*answers, internal::SectionsOf);
  kube::Json report = {{"time", kube::FormatTimestamp(absl::Now())},
                       {"findings", FindingsIn(*answers, clusters)}};
  report["clusters"] = std::move(clusters);
  std::cout << Forms().at(options.output)(report);
  const bool knows_all =
      std::ranges::all_of(*answers, [](const ClusterAnswers& each) { return each.survey.ok(); });
  return FlushOutput(knows_all ? 0 : Fail("some clusters are unknown"));
}

}  // namespace plimsoll::cli
