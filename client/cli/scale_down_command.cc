#include <iostream>

#include "client/cli/commands.h"
#include "client/cli/gate.h"
#include "client/cli/plan_command.h"
#include "client/cli/plan_output.h"

namespace plimsoll::cli {
namespace {

constexpr const char* kScaleDownHelp =
    R"(Prints which nodes can go together, where their pods would land, and why each other node stays.
With names, only those nodes may go. It changes nothing.

  plimsoll scale-down --node-groups groups.yaml
  plimsoll scale-down --node-groups groups.yaml --scale-down-utilization-threshold 0.7
)";

absl::StatusOr<v1::PlanScaleDownResponse> Ask(const PlanCommand& options,
                                              v1::PlanScaleDownRequest request) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto estimator, options.OpenFor(request, {}));
  PLIMSOLL_ASSIGN_OR_RETURN(v1::PlanScaleDownResponse plan, estimator->PlanScaleDown(request));
  for (const std::string& name : request.only_nodes()) {
    const auto is_it = [&](const auto& node) { return node.name() == name; };
    if (std::ranges::none_of(plan.removals(), is_it) && std::ranges::none_of(plan.kept(), is_it))
      return absl::NotFoundError("there is no node " + Quoted(name));
  }
  return plan;
}

}  // namespace

int RunScaleDown(const std::vector<std::string>& arguments) {
  PlanCommand options;
  std::vector<std::string> nodes;
  bool evict_in_turns = false;
  FlagSet flags("plimsoll scale-down [NODE...]", kScaleDownHelp);
  flags.AddArguments(nodes);
  options.AddFirstFlags(flags);
  options.plan.AddScaleDownFlags(flags);
  flags.Add("--evict-in-turns", evict_in_turns,
            "Let one node need more evictions than a budget allows at once, as a real drain does");
  options.AddLastFlags(flags);
  const auto validate = [&](Problems& problems) { options.Validate(problems); };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  v1::PlanScaleDownRequest request = options.plan.ScaleDownRequest();
  request.set_evict_in_turns(evict_in_turns);
  for (const std::string& name : nodes) request.add_only_nodes(name);
  const absl::StatusOr<v1::PlanScaleDownResponse> plan = Ask(options, std::move(request));
  if (!plan.ok()) return Fail(plan.status().message());
  std::cout << (options.output.empty() ? AsText(*plan)
                                       : FormatDocument(AsDocument(*plan), options.output));
  Gate gate(/*requires_count=*/false, options.strict);
  gate.Add("the plan", plan->not_modelled().empty(), plan->not_modelled());
  return FlushOutput(gate.ExitCode());
}

}  // namespace plimsoll::cli
