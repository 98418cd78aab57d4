#include "client/cli/survive_output.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "client/cli/outcome_output.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/words.h"

namespace plimsoll::cli {
namespace {

using Loss = v1::SurviveResponse::Loss;
using LostWorkload = v1::SurviveResponse::Workload;

std::string HowOf(const v1::SurviveRequest& request) {
  return absl::AsciiStrToLower(v1::SurviveRequest::How_Name(request.how()));
}
bool LosesAll(const LostWorkload& workload) { return workload.pods() >= workload.serving_before(); }
bool Fails(const Loss& loss) { return loss.stranded_pods() > 0 || loss.blocked_pods() > 0; }

std::string NewNodesAsText(const Loss& loss) {
  if (!loss.has_stranded_with_new_nodes()) return "";
  if (loss.new_nodes().empty()) return "\nNo new node of these groups would help\n";
  const std::string nodes =
      absl::StrJoin(loss.new_nodes(), ", ", [](std::string* out, const auto& each) {
        absl::StrAppend(out, Counted(each.nodes(), "node"), " of ", Printable(each.node_group()));
      });
  const int32_t left = loss.stranded_with_new_nodes();
  return left == 0 ? absl::StrCat("\nTo make it whole, add ", nodes, "\n")
                   : absl::StrCat("\nAdding ", nodes, " would still leave ", Counted(left, "pod"),
                                  " stranded\n");
}

std::string LossAsText(const v1::SurviveRequest& request, const v1::SurviveResponse& response,
                       const Loss& loss) {
  std::string text =
      absl::StrCat("With ", Counted(loss.nodes(), "node"), " ", HowOf(request), ": ",
                   loss.stranded_pods() == 0 ? "no pod" : Counted(loss.stranded_pods(), "pod"),
                   " stranded, of ", loss.displaced_pods(), " displaced",
                   loss.blocked_pods() > 0 ? ", and the drain stalls\n" : "\n",
                   ExactnessAsText(loss.exact(), response.not_modelled()));
  std::vector<std::vector<std::string>> stranded = {{"WORKLOAD", "STRANDED", "BECAUSE OF"}};
  for (const LostWorkload& each : loss.workloads()) {
    stranded.push_back({WorkloadTitle(each),
                        LosesAll(each) ? absl::StrCat("all ", each.pods())
                                       : absl::StrCat(each.pods(), " of ", each.serving_before()),
                        Printable(each.reason().message())});
  }
  std::vector<std::vector<std::string>> blocked = {{"NOT EVICTED", "PODS", "BECAUSE"}};
  for (const LostWorkload& each : loss.blocked())
    blocked.push_back(
        {WorkloadTitle(each), absl::StrCat(each.pods()), Printable(each.reason().message())});
  for (const auto* rows : {&stranded, &blocked}) {
    if (rows->size() > 1) absl::StrAppend(&text, "\n", FormatTable(*rows));
  }
  text += VictimsAsText(loss.victims());
  for (const LostWorkload& each : loss.workloads())
    text += SuggestionsAsText(WorkloadTitle(each), each.suggestions());
  return text + NewNodesAsText(loss);
}

kube::Json LossAsDocument(const Loss& loss) {
  const auto stranded = [](const LostWorkload& each) {
    kube::Json entry = WorkloadEntry(each);
    entry.update({{"stranded", each.pods()},
                  {"servingBefore", each.serving_before()},
                  {"losesAll", LosesAll(each)}});
    entry = WithReason(entry, each.reason());
    entry["suggestions"] = SuggestionsAsDocument(each.suggestions());
    return entry;
  };
  const auto blocked = [](const LostWorkload& each) {
    kube::Json entry = WorkloadEntry(each);
    entry["pods"] = each.pods();
    return WithReason(entry, each.reason());
  };
  kube::Json document = {{"nodes", loss.nodes()},
                         {"displacedPods", loss.displaced_pods()},
                         {"strandedPods", loss.stranded_pods()},
                         {"exact", loss.exact()},
                         {"workloads", ListOf(loss.workloads(), stranded)},
                         {"stalls", loss.blocked_pods() > 0},
                         {"blockedPods", loss.blocked_pods()},
                         {"blocked", ListOf(loss.blocked(), blocked)}};
  document.update(VictimsAsDocument(loss.victims()));
  if (!loss.has_stranded_with_new_nodes()) return document;
  document["newNodes"] = ListOf(loss.new_nodes(), [](const auto& each) {
    return kube::Json{{"nodeGroup", each.node_group()}, {"nodes", each.nodes()}};
  });
  document["strandedWithNewNodes"] = loss.stranded_with_new_nodes();
  return document;
}

}  // namespace

std::string LossesAsText(const v1::SurviveRequest& request, const v1::SurviveResponse& response) {
  constexpr int kMostGoodRows = 20;
  const Loss& worst = response.losses(0);
  if (request.each().empty()) return LossAsText(request, response, worst);
  std::vector<std::vector<std::string>> rows = {
      {"LOST", "NODES", "DISPLACED", "STRANDED", "NOT EVICTED", "EXACT", "WORST HIT"}};
  int good = 0;
  for (const Loss& loss : response.losses()) {
    good += Fails(loss) ? 0 : 1;
    if (good > kMostGoodRows) continue;
    const auto& hit = loss.workloads().empty() ? loss.blocked() : loss.workloads();
    rows.push_back({Printable(loss.value()), absl::StrCat(loss.nodes()),
                    absl::StrCat(loss.displaced_pods()), absl::StrCat(loss.stranded_pods()),
                    absl::StrCat(loss.blocked_pods()), loss.exact() ? "yes" : "no",
                    hit.empty() ? "" : WorkloadTitle(hit[0])});
  }
  if (request.how() != v1::SurviveRequest::DRAINED) {
    for (auto& row : rows) row.erase(row.begin() + 4);
  }
  std::string text = absl::StrCat(
      "With each ", Printable(request.each()), " ", HowOf(request),
      " in turn, the cluster survives ", good, " of ", response.losses_size(), "\n",
      ExactnessAsText(IsExact(response), response.not_modelled()), "\n", FormatTable(rows));
  if (good > kMostGoodRows)
    absl::StrAppend(&text, "and ", good - kMostGoodRows, " more that strand no pod\n");
  if (Fails(worst))
    absl::StrAppend(&text, "\nThe worst is ", Printable(worst.value()), "\n",
                    LossAsText(request, response, worst));
  return text;
}

// With `each`, its own keys are those of the worst loss, but `exact` is about all of them.
kube::Json LossesAsDocument(const v1::SurviveRequest& request,
                            const v1::SurviveResponse& response) {
  kube::Json document = {{"as", HowOf(request)}};
  document.update(LossAsDocument(response.losses(0)));
  if (request.each().empty()) return document;
  document["exact"] = IsExact(response);
  document["each"] = request.each();
  document["losses"] = ListOf(response.losses(), [](const Loss& loss) {
    kube::Json entry = {{"value", loss.value()}};
    entry.update(LossAsDocument(loss));
    return entry;
  });
  return document;
}

}  // namespace plimsoll::cli
