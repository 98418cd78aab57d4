#include <algorithm>
#include <iostream>
#include <optional>

#include "absl/strings/numbers.h"
#include "client/cli/commands.h"
#include "client/cli/plan_command.h"
#include "client/cli/plan_output.h"
#include "client/cli/workload_options.h"
#include "kube/scaling/priorities.h"

namespace plimsoll::cli {
namespace {

constexpr const char* kScaleUpHelp =
    R"(Prints which node groups to grow so that pods fit, and why the rest fit nowhere. It is for the
cluster's unschedulable pods, unless workloads are given. It changes nothing.

  plimsoll scale-up --node-groups groups.yaml
  plimsoll scale-up --node-groups groups.yaml -f web.yaml --replicas 200 --expander price
  plimsoll scale-up --node-groups groups.yaml --hpa-max -n shop
  plimsoll scale-up --cheapest --prices prices.csv
)";

template <typename Number>
auto Into(std::optional<Number>& target) {
  return [&target](const std::string& text) {
    if (absl::SimpleAtoi(text, &target.emplace())) return absl::OkStatus();
    return absl::InvalidArgumentError(Quoted(text) + " is not a whole number in range");
  };
}

struct ScaleUpOptions : PlanCommand {
  WorkloadOptions workloads;
  std::optional<int32_t> replicas;
  bool hpa_max = false;
  std::optional<uint64_t> seed;
  std::string priorities_file;
  std::string priorities_namespace = "kube-system";

  void AddFlags(FlagSet& flags) {
    AddFirstFlags(flags);
    workloads.AddFlags(flags);
    flags.AddEach(
        "--replicas", "N", Into(replicas),
        "How many new pods of the workload, or groups of them. Default: its own replicas");
    flags.Add("--hpa-max", hpa_max,
              "Plan for every HorizontalPodAutoscaler at its maximum, or those of -n");
    plan.AddScaleUpFlags(flags);
    flags.AddEach("--seed", "N", Into(seed),
                  "For the random expander, and to break ties by chance");
    flags.Add("--priorities", priorities_file,
              "The priority expander's ConfigMap or its YAML, instead of the cluster's");
    flags.Add("--priorities-namespace", priorities_namespace, "Where the cluster's is");
    AddLastFlags(flags);
  }

  void ValidateAll(Problems& problems) const {
    Validate(problems);
    if (hpa_max) {
      if (workloads.NamesAny() || replicas)
        problems.emplace_back("--hpa-max: takes no workloads and no --replicas");
      workloads.kinds.ValidateForAutoscalers(estimator.address, problems);
      if (!workloads.name_space.empty()) kube::RequireName("-n", workloads.name_space, problems);
    } else if (workloads.NamesAny() || replicas || !workloads.name_space.empty()) {
      workloads.Validate(problems);
    }
    if (replicas && *replicas <= 0) problems.emplace_back("--replicas: must be positive");
    if (!workloads.references.empty() && !estimator.address.empty())
      problems.emplace_back("with --estimator-address, give workloads by -f");
  }
};

absl::Status AddWorkloads(const ScaleUpOptions& options, Gate& gate,
                          v1::PlanScaleUpRequest& request) {
  PLIMSOLL_ASSIGN_OR_RETURN(
      auto workloads,
      options.workloads.Load(options.cluster, options.estimator.address.empty(), gate));
  DropHelmTests(workloads);
  const auto others = std::ranges::count(workloads, false, &kube::CountedWorkload::is_daemon);
  if (options.replicas && others > 1) {
    return absl::InvalidArgumentError(absl::StrCat("--replicas is for one workload, and there are ",
                                                   others,
                                                   "; without it each has its own replicas"));
  }
  for (const kube::CountedWorkload& workload : workloads) {
    const int32_t units = workload.is_daemon() ? 1 : options.replicas.value_or(workload.replicas);
    if (units == 0) continue;
    PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<v1::Workload> parts, workload.Times(units));
    request.mutable_workloads()->Add(parts.begin(), parts.end());
  }
  if (others == 0)
    return absl::InvalidArgumentError(
        "there is no workload that new nodes could help; a DaemonSet only takes room on them");
  return std::ranges::all_of(request.workloads(), &v1::Workload::on_each_node)
             ? absl::InvalidArgumentError("the workloads ask for no replicas; give --replicas")
             : absl::OkStatus();
}

// A plan does not say whether its estimator knows gangs, but any count does.
absl::Status RequireGangs(client::Estimator& estimator, const std::string& cluster) {
  v1::FitRequest request;
  request.set_cluster(cluster);
  request.add_workloads()->mutable_pod_template()->mutable_spec()->add_containers();
  PLIMSOLL_ASSIGN_OR_RETURN(const v1::FitResponse count, estimator.Fit(request));
  return count.knows_gangs() ? absl::OkStatus() : absl::UnimplementedError(kTooOldForGangs);
}

absl::StatusOr<v1::PlanScaleUpResponse> Ask(const ScaleUpOptions& options, Gate& gate) {
  v1::PlanScaleUpRequest request = options.plan.ScaleUpRequest();
  if (options.seed) request.set_seed(*options.seed);
  request.set_priorities_namespace(options.priorities_namespace);
  if (!options.priorities_file.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(*request.mutable_priorities(),
                              kube::LoadPriorities(options.priorities_file));
  }
  if (options.workloads.NamesAny()) PLIMSOLL_RETURN_IF_ERROR(AddWorkloads(options, gate, request));
  Needs needs{.needs_nodes = false};
  if (options.hpa_max) {
    request.set_hpa_max(true);
    request.set_hpa_namespace(options.workloads.name_space);
    needs.hpas = {options.workloads.name_space};
    PLIMSOLL_ASSIGN_OR_RETURN(needs.hpas->kinds, options.workloads.kinds.Load());
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const auto estimator, options.OpenFor(request, needs));
  if (!options.estimator.address.empty() && NeedsGangs(request.workloads()))
    PLIMSOLL_RETURN_IF_ERROR(RequireGangs(*estimator, request.cluster()));
  PLIMSOLL_ASSIGN_OR_RETURN(v1::PlanScaleUpResponse plan, estimator->PlanScaleUp(request));
  if (request.cheapest() && !plan.cost().has_lower_bound())
    return absl::UnimplementedError("this estimator is too old for --cheapest");
  if (options.hpa_max && !plan.has_hpa_replicas())
    return absl::UnimplementedError("this estimator is too old for --hpa-max");
  return plan;
}

}  // namespace

int RunScaleUp(const std::vector<std::string>& arguments) {
  ScaleUpOptions options;
  FlagSet flags("plimsoll scale-up [KIND/NAME]", kScaleUpHelp);
  options.AddFlags(flags);
  const auto validate = [&](Problems& problems) { options.ValidateAll(problems); };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  Gate gate(/*requires_count=*/false, options.strict);
  const absl::StatusOr<v1::PlanScaleUpResponse> plan = Ask(options, gate);
  if (!plan.ok()) return Fail(plan.status().message());
  for (const std::string& warning : plan->warnings()) Warn(warning);
  std::cout << (options.output.empty() ? AsText(*plan)
                                       : FormatDocument(AsDocument(*plan), options.output));
  gate.Add("the plan", plan->not_modelled().empty(), plan->not_modelled());
  return FlushOutput(gate.ExitCode());
}

}  // namespace plimsoll::cli
