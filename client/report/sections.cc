#include <algorithm>
#include <cmath>

#include "client/cli/terminal.h"
#include "client/report/report.h"
#include "support/log.h"

namespace plimsoll::internal {
namespace {

using cli::ListOf;
using kube::Json;
using Survey = v1::SurveyResponse;

double Percent(double share) { return std::round(share * 1000) / 10; }
// Differences and sums of thousandths would otherwise show a trail of digits.
double Tidy(double amount) { return std::round(amount * 1e6) / 1e6; }

Json CapacityRows(const Survey& survey) {
  Json rows = Json::array();
  for (const Survey::Area& area : survey.areas()) {
    for (const Survey::Resource& each : area.resources()) {
      rows.push_back({{"scope", area.scope()},
                      {"name", area.name()},
                      {"nodes", area.nodes()},
                      {"resource", each.name()},
                      {"allocatable", each.allocatable()},
                      {"used", Tidy(each.allocatable() - each.free())},
                      {"free", each.free()},
                      {"stranded", each.stranded()}});
    }
  }
  return rows;
}

Json LargestPodsRow(const Survey::Area& area) {
  return {{"scope", area.scope()},
          {"name", area.name()},
          {"mostCpu", area.most_cpu().cpu()},
          {"withMemory", area.most_cpu().memory()},
          {"mostMemory", area.most_memory().memory()},
          {"withCpu", area.most_memory().cpu()}};
}

Json NodeRow(const Survey::Node& node) {
  return {{"name", node.name()},
          {"pool", node.pool()},
          {"zone", node.zone()},
          {"open", node.open()},
          {"pods", node.pods()},
          {"cpuPercent", Percent(node.cpu())},
          {"memoryPercent", Percent(node.memory())}};
}

Json SizeRow(const Survey::PodSize& size) {
  return {{"cpu", size.cpu()}, {"memory", size.memory()}, {"fit", size.fit()}};
}

Json WorkloadRow(const Survey::Workload& each) {
  const bool is_known = each.limited_by().rule() != "notModelled";
  return {{"kind", each.kind()},
          {"namespace", each.namespace_()},
          {"name", each.name()},
          {"pods", each.pods()},
          {"moreReplicas", is_known ? Json(each.more_replicas()) : Json()},
          {"exact", each.exact()},
          {"limitedBy", each.limited_by().message()},
          {"rule", each.limited_by().rule()},
          {"notModelled", ListOf(each.not_modelled())}};
}

// With those of which that is not known.
Json HpaRows(const v1::ExplainHpasResponse& response) {
  Json rows = Json::array();
  for (const v1::Hpa& hpa : response.items()) {
    const v1::HpaHeadroom& room = hpa.headroom();
    if (hpa.has_headroom() && room.reachable_replicas() >= hpa.max_replicas()) continue;
    rows.push_back({{"namespace", hpa.namespace_()},
                    {"name", hpa.name()},
                    {"replicas", hpa.current_replicas()},
                    {"reachable", hpa.has_headroom() ? Json(room.reachable_replicas()) : Json()},
                    {"maxReplicas", hpa.max_replicas()},
                    {"exact", room.exact()},
                    {"limitedBy", hpa.has_headroom() ? room.limited_by().message()
                                                     : "its target cannot be read"}});
  }
  return rows;
}

Json PendingRows(const v1::ListUnschedulableResponse& response) {
  return ListOf(response.workloads(), [](const v1::ListUnschedulableResponse::Workload& each) {
    // Where Plimsoll finds room, the scheduler's words tell more.
    const bool has_reason =
        each.has_reason() && (each.reason().rule() != "fits" || each.message().empty());
    const std::string said =
        each.message().empty() ? "an unknown cause" : "what kube-scheduler says: " + each.message();
    return Json{{"kind", each.kind()},
                {"namespace", each.namespace_()},
                {"name", each.name()},
                {"pods", each.replicas() + each.too_recent()},
                {"because", has_reason ? each.reason().message() : said}};
  });
}

Json ZoneRows(const v1::SurviveResponse& response) {
  return ListOf(response.losses(), [](const v1::SurviveResponse::Loss& loss) {
    const auto is_down = [](const auto& workload) {
      return workload.pods() >= workload.serving_before();
    };
    return Json{{"name", loss.value()},
                {"nodes", loss.nodes()},
                {"canBeLost", loss.stranded_pods() == 0},
                {"strandedPods", loss.stranded_pods()},
                {"workloadsDown", std::ranges::count_if(loss.workloads(), is_down)},
                {"exact", loss.exact()}};
  });
}

Json ConsolidationRows(const v1::PlanConsolidationResponse& plan) {
  const v1::Cost& cost = plan.cost();
  int64_t evictions = 0;
  for (const auto& step : plan.steps()) evictions += step.evictions();
  const Json row = {
      {"costBefore", Tidy(cost.hourly_before())},
      {"cost", Tidy(cost.hourly())},
      {"savingPercent",
       cost.hourly_before() > 0 ? Percent(1 - cost.hourly() / cost.hourly_before()) : 0.0},
      {"lowerBound", Tidy(cost.lower_bound())},
      {"costUnit", cost.in_cores() ? "cores" : "price"},
      {"steps", plan.steps_size()},
      {"evictions", evictions},
      {"timeLimitReached", cost.time_limit_reached()}};
  return Json::array({row});
}

Json WarningsIn(const ClusterAnswers& answers) {
  std::vector<std::string> warnings;
  const auto add = [&](const char* lead, const auto& lines) {
    for (const std::string& line : lines) warnings.push_back(lead + line);
  };
  add("", answers.survey->warnings());
  if (answers.hpas.ok()) add("HPAs: ", answers.hpas->set_aside());
  if (answers.pending.ok()) add("Pending pods: ", answers.pending->warnings());
  if (answers.losses.ok()) {
    add("Losing a zone: ", answers.losses->warnings());
    add("Losing a zone leaves out ", answers.losses->not_modelled());
  }
  if (answers.plan.ok()) {
    add("Consolidation: ", answers.plan->warnings());
    add("Consolidation leaves out ", answers.plan->not_modelled());
  }
  return warnings;
}

// No estimator can put a control character into any form of the report. Its own escapes stay as
// they are.
void EscapeControls(Json& value) {
  if (value.is_structured()) {
    for (Json& inner : value) EscapeControls(inner);
  } else if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    if (std::ranges::any_of(text, [](unsigned char byte) { return byte < ' ' || byte > '~'; }))
      value = Printable(text);
  }
}

}  // namespace

kube::Json SectionsOf(const ClusterAnswers& answers) {
  Json cluster = {{"name", answers.name}};
  if (!answers.survey.ok()) {
    cluster["error"] = answers.survey.status().message();
    EscapeControls(cluster);
    return cluster;
  }
  const Survey& survey = *answers.survey;
  if (survey.freshness().stale())
    cluster["staleSeconds"] = std::floor(survey.freshness().age_seconds());
  cluster["unknown"] = Json::object();
  cluster["warnings"] = WarningsIn(answers);
  cluster["usualPod"] = {{"cpu", survey.usual_pod().cpu()},
                         {"memory", survey.usual_pod().memory()}};
  cluster["capacity"] = CapacityRows(survey);
  cluster["largestPods"] = ListOf(survey.areas(), LargestPodsRow);
  const auto add = [&](const char* key, const auto& answer, auto rows_of) {
    cluster[key] = answer.ok() ? rows_of(*answer) : Json();
    if (!answer.ok()) cluster["unknown"][key] = answer.status().message();
  };
  add("pending", answers.pending, PendingRows);
  add("zones", answers.losses, ZoneRows);
  add("hpas", answers.hpas, HpaRows);
  add("consolidation", answers.plan, ConsolidationRows);
  cluster["workloads"] = ListOf(survey.workloads(), WorkloadRow);
  cluster["nodes"] = ListOf(survey.nodes(), NodeRow);
  cluster["podSizes"] = ListOf(survey.sizes(), SizeRow);
  EscapeControls(cluster);
  return cluster;
}

}  // namespace plimsoll::internal
