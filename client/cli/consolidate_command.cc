#include <iostream>

#include "client/cli/commands.h"
#include "client/cli/plan_command.h"
#include "client/cli/plan_output.h"
#include "client/cli/workload_options.h"

namespace plimsoll::cli {
namespace {

constexpr const char* kConsolidateHelp =
    R"(Prints a cheaper set of nodes for the pods that run, and the steps that lead there. Each step adds
nodes and then drains nodes, and every pod runs after it. It changes nothing.

  plimsoll consolidate --prices prices.csv
  plimsoll consolidate --node-groups groups.yaml --max-evictions 100 --min-saving 0.05
  plimsoll consolidate --keep-room -f batch.yaml --survive topology.kubernetes.io/zone
)";

struct ConsolidateOptions : PlanCommand {
  bool keep_room = false;
  WorkloadOptions workloads;
  std::string survive;
  bool as_scheduled = false;
  bool evict_in_turns = false;

  void AddFlags(FlagSet& flags) {
    AddFirstFlags(flags);
    flags.Section("Consolidating");
    plan.AddChurnFlags(flags);
    flags.Add("--keep-room", keep_room,
              "Keep room for all the replicas of the workloads, as new pods");
    flags.Add("--survive", survive, "Stay able to lose all nodes with any one value of this label");
    flags.Add("--as-scheduled", as_scheduled,
              "Take only steps that also work if each pod goes to the emptiest node");
    plan.AddTimeLimitFlag(flags, "How long to search. Default: 10s");
    flags.Add("--evict-in-turns", evict_in_turns,
              "Let a step need more evictions than a budget allows at once, as a real drain does");
    plan.AddDrainRuleFlags(flags);
    workloads.AddFlags(flags);
    AddLastFlags(flags);
  }

  void ValidateAll(Problems& problems) const {
    Validate(problems);
    if (keep_room) workloads.Validate(problems);
    if (!keep_room && workloads.NamesAny())
      problems.emplace_back("workloads are for --keep-room, which is not given");
    if (!workloads.references.empty() && !estimator.address.empty())
      problems.emplace_back("with --estimator-address, give workloads by -f");
  }
};

absl::Status AddRoomToKeep(const ConsolidateOptions& options, Gate& gate,
                           v1::PlanConsolidationRequest& request) {
  PLIMSOLL_ASSIGN_OR_RETURN(
      auto workloads,
      options.workloads.Load(options.cluster, options.estimator.address.empty(), gate));
  DropHelmTests(workloads);
  for (const kube::CountedWorkload& workload : workloads) {
    if (workload.is_daemon()) {
      gate.Add({{kube::Remark::Weight::kDoubt, "no room is kept for " + workload.Title()}});
    } else if (workload.replicas > 0) {
      PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<v1::Workload> parts,
                                workload.Times(workload.replicas));
      request.mutable_keep_room()->Add(parts.begin(), parts.end());
    }
  }
  return request.keep_room().empty()
             ? absl::InvalidArgumentError("--keep-room: the workloads ask for no replicas")
             : absl::OkStatus();
}

absl::StatusOr<v1::PlanConsolidationResponse> AskToConsolidate(const ConsolidateOptions& options,
                                                               Gate& gate) {
  v1::PlanConsolidationRequest request = options.plan.ConsolidationRequest();
  request.mutable_rules()->set_evict_in_turns(options.evict_in_turns);
  request.set_survive(options.survive);
  request.set_as_scheduled(options.as_scheduled);
  if (options.keep_room) PLIMSOLL_RETURN_IF_ERROR(AddRoomToKeep(options, gate, request));
  PLIMSOLL_ASSIGN_OR_RETURN(const auto estimator, options.OpenFor(*request.mutable_rules(), {}));
  return estimator->PlanConsolidation(request);
}

}  // namespace

int RunConsolidate(const std::vector<std::string>& arguments) {
  ConsolidateOptions options;
  FlagSet flags("plimsoll consolidate", kConsolidateHelp);
  options.AddFlags(flags);
  const auto validate = [&](Problems& problems) { options.ValidateAll(problems); };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  Gate gate(/*requires_count=*/false, options.strict);
  const absl::StatusOr<v1::PlanConsolidationResponse> plan = AskToConsolidate(options, gate);
  if (!plan.ok()) return Fail(plan.status().message());
  for (const std::string& warning : plan->warnings())
    gate.Add({{kube::Remark::Weight::kDoubt, warning}});
  std::cout << (options.output.empty() ? AsText(*plan)
                                       : FormatDocument(AsDocument(*plan), options.output));
  gate.Add("the plan", plan->not_modelled().empty(), plan->not_modelled());
  return FlushOutput(gate.ExitCode());
}

}  // namespace plimsoll::cli
