#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "client/cli/commands.h"
#include "client/cli/survive_output.h"
#include "client/cli/what_if_command.h"
#include "estimator_core/base/words.h"
#include "kube/scaling/node_groups.h"

namespace plimsoll::cli {
namespace {

constexpr const char* kSurviveHelp =
    R"(Prints which pods would be left without a node if some nodes were lost or drained. It changes
nothing.

  plimsoll survive --lose topology.kubernetes.io/zone=zone-a
  plimsoll survive --lose node-1,node-2 --as drained
  plimsoll survive --each topology.kubernetes.io/zone --node-groups groups.yaml

Exits with 1 if a pod is stranded or a drain stalls, and with 2 if it cannot tell, in any cluster.
)";

struct SurviveOptions : WhatIfCommand {
  std::vector<std::string> lose;
  // Further node names, as a shell's word splitting leaves them.
  std::vector<std::string> more_nodes;
  std::string each;
  std::string how = "unreachable";
  std::string node_groups_file;

  void AddFlags(FlagSet& flags) {
    flags.Section("The question");
    flags.AddList("--lose", "SELECTOR", lose,
                  "The nodes with these labels, or of these names. May be repeated");
    flags.AddArguments(more_nodes);
    flags.Add("--each", each, "Lose the nodes of each value of this label in turn");
    flags.Add("--as", how, "unreachable, removed or drained");
    flags.Add("--node-groups", node_groups_file,
              "Say which new nodes of the groups in this file would make it whole");
    AddLastFlags(flags);
  }

  std::optional<v1::SurviveRequest::How> How() const {
    v1::SurviveRequest::How value{};
    return v1::SurviveRequest::How_Parse(absl::AsciiStrToUpper(how), &value) ? std::optional(value)
                                                                             : std::nullopt;
  }

  void ValidateAll(Problems& problems) const {
    Validate(problems);
    if (lose.empty() == each.empty()) problems.emplace_back("give one of --lose and --each");
    if (lose.empty() && !more_nodes.empty())
      problems.push_back(Quoted(more_nodes[0]) + " is no flag; nodes go after --lose");
    if (absl::StrContains(each, '='))
      problems.emplace_back("--each: takes a label's key; a selector goes after --lose");
    if (!How())
      problems.push_back(
          absl::StrCat("--as: ", Quoted(how), " is not unreachable, removed or drained"));
  }
};

absl::StatusOr<v1::SurviveRequest> SurviveRequestFor(const SurviveOptions& options) {
  v1::SurviveRequest request;
  request.mutable_lose()->Add(options.lose.begin(), options.lose.end());
  request.mutable_lose()->Add(options.more_nodes.begin(), options.more_nodes.end());
  request.set_each(options.each);
  request.set_how(options.How().value_or(v1::SurviveRequest::UNREACHABLE));
  if (!options.node_groups_file.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(*request.mutable_node_groups(),
                              kube::LoadNodeGroups(options.node_groups_file));
  }
  return request;
}

int ExitCodeOfLosses(const std::vector<ClusterAnswer<v1::SurviveResponse>>& answers, Gate& gate) {
  std::vector<std::string> failures;
  bool knows_all = true;
  for (const auto& answer : answers) {
    // A cluster that has none of the nodes loses nothing.
    knows_all &= answer.response.ok() || absl::IsNotFound(answer.response.status());
    if (!answer.response.ok()) continue;
    const v1::SurviveResponse& response = *answer.response;
    gate.Add(answer.Of("the outcome"), IsExact(response), response.not_modelled());
    if (const int32_t pods = response.losses(0).stranded_pods())
      failures.push_back(answer.Of(Counted(pods, "pod") + " would be stranded"));
    if (std::ranges::any_of(response.losses(),
                            [](const auto& loss) { return loss.blocked_pods() > 0; }))
      failures.push_back(answer.Of("the drain would stall"));
  }
  if (!knows_all) return Fail("the outcome is unknown for some clusters");
  // A slip in the selector must not pass a gate.
  if (std::ranges::none_of(answers, [](const auto& each) { return each.response.ok(); }))
    return Fail("no cluster has any such node");
  return gate.ExitCode(Printable(absl::StrJoin(failures, "; ")));
}

}  // namespace

int RunSurvive(const std::vector<std::string>& arguments) {
  SurviveOptions options;
  FlagSet flags("plimsoll survive", kSurviveHelp);
  options.AddFlags(flags);
  const auto validate = [&](Problems& problems) { options.ValidateAll(problems); };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  const absl::StatusOr<v1::SurviveRequest> request = SurviveRequestFor(options);
  if (!request.ok()) return Fail(request.status().message());
  const auto answers =
      options.Ask(&client::Estimator::Survive, *request, {.kinds = Needs::KindsForWhatIf()});
  if (!answers.ok()) return Fail(answers.status().message());
  Gate gate(/*requires_count=*/true, options.strict);
  options.Print(*answers, std::bind_front(LossesAsText, *request),
                std::bind_front(LossesAsDocument, *request), gate);
  return FlushOutput(ExitCodeOfLosses(*answers, gate));
}

}  // namespace plimsoll::cli
