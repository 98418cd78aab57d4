#include "client/cli/outcome_output.h"

#include "absl/strings/str_join.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/words.h"

namespace plimsoll::cli {

kube::Json WithReason(kube::Json entry, const v1::Reason& reason) {
  entry.update(
      {{"reason", reason.rule()}, {"subject", reason.subject()}, {"message", reason.message()}});
  return entry;
}

std::string SuggestionsAsText(const std::string& whom, const Suggestions& suggestions) {
  if (suggestions.empty()) return "";
  std::string text = absl::StrCat("\n", suggestions.size() == 1 ? "This" : "Any one of these",
                                  " would help", whom.empty() ? "" : " ", whom, ":\n");
  for (const v1::Suggestion& each : suggestions)
    absl::StrAppend(&text, "  ", Printable(each.message()), "\n");
  return text;
}

std::string VictimsAsText(const v1::Victims& victims) {
  if (victims.pods() == 0) return "";
  std::vector<std::vector<std::string>> rows = {{"VICTIMS", "PODS", "REPLACED", "WHY NOT"}};
  for (const v1::Victims::Workload& each : victims.workloads())
    rows.push_back({WorkloadTitle(each), absl::StrCat(each.pods()), absl::StrCat(each.replaced()),
                    Printable(each.reason().message())});
  std::string text = absl::StrCat(
      "\nPreemption evicts ", Counted(victims.pods(), "pod"), ", of which ", victims.replaced(),
      victims.replaced() == 1 ? " finds" : " find", " another node\n", FormatTable(rows));
  for (const v1::Victims::Budget& each : victims.broken_budgets()) {
    absl::StrAppend(&text, "Breaks PodDisruptionBudget ", Printable(each.namespace_()), "/",
                    Printable(each.name()), ": ", Counted(each.victims(), "victim"),
                    " where it allows ", each.disruptions_allowed(), "\n");
  }
  return text;
}

std::string ExactnessAsText(bool is_exact,
                            const google::protobuf::RepeatedPtrField<std::string>& not_modelled) {
  if (is_exact) return "";
  if (not_modelled.empty())
    return "Not exact: the outcome may depend on the scheduler's or a controller's choices\n";
  return absl::StrCat("Not exact, as it leaves out: ", Printable(absl::StrJoin(not_modelled, "; ")),
                      "\n");
}

kube::Json SuggestionsAsDocument(const Suggestions& suggestions) {
  return ListOf(suggestions, [](const v1::Suggestion& each) {
    return kube::Json{{"change", each.change()},
                      {"subject", each.subject()},
                      {"value", each.value()},
                      {"message", each.message()}};
  });
}

kube::Json VictimsAsDocument(const v1::Victims& victims) {
  const auto workload = [](const v1::Victims::Workload& each) {
    kube::Json entry = WorkloadEntry(each);
    entry.update({{"pods", each.pods()}, {"replaced", each.replaced()}});
    return each.has_reason() ? WithReason(entry, each.reason()) : entry;
  };
  const auto budget = [](const v1::Victims::Budget& each) {
    return kube::Json{{"namespace", each.namespace_()},
                      {"name", each.name()},
                      {"disruptionsAllowed", each.disruptions_allowed()},
                      {"victims", each.victims()}};
  };
  return {{"victimPods", victims.pods()},
          {"victimsReplaced", victims.replaced()},
          {"victims", ListOf(victims.workloads(), workload)},
          {"brokenBudgets", ListOf(victims.broken_budgets(), budget)}};
}

}  // namespace plimsoll::cli
