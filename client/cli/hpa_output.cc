#include "client/cli/hpa_output.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/terminal.h"
#include "support/log.h"

namespace plimsoll::cli {
namespace {

using kube::Json;
using Lines = google::protobuf::RepeatedPtrField<std::string>;

bool ReachesMaximum(const v1::Hpa& hpa) {
  return hpa.headroom().reachable_replicas() >= hpa.max_replicas();
}
bool MayBeMore(const v1::HpaHeadroom& headroom) {
  return headroom.limited_by().rule() == "countLimit";
}

std::vector<std::string> RowOf(const v1::Hpa& hpa) {
  std::vector<std::string> row = {
      Printable(hpa.namespace_()), Printable(hpa.name()), absl::StrCat(hpa.current_replicas()),
      absl::StrCat(hpa.desired_replicas()), absl::StrCat(hpa.max_replicas())};
  if (!hpa.has_headroom()) {
    row.emplace_back("unknown");
    return row;
  }
  const v1::HpaHeadroom& headroom = hpa.headroom();
  row.push_back(ReachesMaximum(hpa) ? "yes" : absl::StrCat("no, ", headroom.reachable_replicas()));
  row.push_back(MayBeMore(headroom)
                    ? absl::StrCat(headroom.more_replicas(), "+")
                    : absl::StrCat(headroom.exact() ? "" : "~", headroom.more_replicas()));
  if (!MayBeMore(headroom)) row.push_back(Printable(headroom.limited_by().message()));
  return row;
}

void AppendLines(absl::string_view indent, const Lines& lines, std::string& text) {
  for (const std::string& line : lines) absl::StrAppend(&text, indent, Printable(line), "\n");
}

std::string Arithmetic(const v1::Hpa& hpa) {
  std::string text;
  for (const v1::HpaMetric& metric : hpa.metrics()) {
    absl::StrAppend(&text, "  ", Printable(metric.description()),
                    metric.has_proposed_replicas()
                        ? absl::StrCat(" proposes ", metric.proposed_replicas())
                        : " fails",
                    "\n");
    AppendLines("    ", metric.steps(), text);
  }
  AppendLines("  ", hpa.steps(), text);
  return text;
}

std::string DetailsOf(const v1::Hpa& hpa, bool explain) {
  std::string text = explain ? Arithmetic(hpa) : "";
  if (!explain && hpa.stabilization_seconds() > 0) {
    absl::StrAppend(&text, "  The stabilization window may hold this back for ",
                    absl::FormatDuration(absl::Seconds(hpa.stabilization_seconds())), "\n");
  }
  AppendLines("  Warning: ", hpa.warnings(), text);
  AppendLines("  Not in the headroom: ", hpa.headroom().not_modelled(), text);
  if (text.empty()) return "";
  const std::string step =
      hpa.desired_replicas() == hpa.current_replicas()
          ? absl::StrCat("stays at ", hpa.current_replicas())
          : absl::StrCat("goes from ", hpa.current_replicas(), " to ", hpa.desired_replicas());
  return absl::StrCat(
      "\n", Printable(absl::StrCat(hpa.namespace_(), "/", hpa.name(), ": ", hpa.target())), " ",
      step, "\n", text);
}

std::string VerdictOf(const v1::ExplainHpasResponse::Together& together) {
  const std::string start =
      absl::StrCat("All at their maximums at once need ", together.pods_needed(), " more pods");
  if (!together.has_reachable()) return start + ", which fit, and those whose headroom is unknown";
  if (together.reachable()) return start + ", which fit";
  return absl::StrCat(start, ", which do not fit",
                      together.pods_without_node() > 0
                          ? absl::StrCat(" (about ", together.pods_without_node(), " find no node)")
                          : "",
                      ": limited by ", Printable(together.limited_by().message()));
}

Json OrNull(bool is_set, Json value) { return is_set ? std::move(value) : Json(); }

Json LimitOf(const v1::Reason& reason) {
  return {{"rule", reason.rule()}, {"subject", reason.subject()}};
}

Json DocumentOf(const v1::HpaMetric& metric) {
  Json containers = Json::array();
  for (const auto& each : metric.containers()) {
    containers.push_back({{"name", each.name()},
                          {"sidecar", each.sidecar()},
                          {"usage", each.usage()},
                          {"request", OrNull(!each.request().empty(), each.request())}});
  }
  Json set_aside = Json::array();
  for (const auto& each : metric.set_aside())
    set_aside.push_back(
        {{"why", each.why()}, {"count", each.count()}, {"names", ListOf(each.names())}});
  return {{"description", metric.description()},
          {"proposedReplicas", OrNull(metric.has_proposed_replicas(), metric.proposed_replicas())},
          {"ratio", OrNull(metric.has_ratio(), metric.ratio())},
          {"containers", containers},
          {"setAside", set_aside},
          {"steps", ListOf(metric.steps())}};
}

Json DocumentOf(const v1::Hpa& hpa) {
  Json metrics = Json::array();
  for (const v1::HpaMetric& metric : hpa.metrics()) metrics.push_back(DocumentOf(metric));
  const v1::HpaHeadroom& headroom = hpa.headroom();
  const auto if_known = [&](Json value) { return OrNull(hpa.has_headroom(), std::move(value)); };
  return {{"namespace", hpa.namespace_()},
          {"name", hpa.name()},
          {"target", hpa.target()},
          {"currentReplicas", hpa.current_replicas()},
          {"desiredReplicas", hpa.desired_replicas()},
          {"recommendedReplicas", hpa.recommended_replicas()},
          {"minReplicas", hpa.min_replicas()},
          {"maxReplicas", hpa.max_replicas()},
          {"reachableReplicas", if_known(headroom.reachable_replicas())},
          {"maxReachable", if_known(ReachesMaximum(hpa))},
          {"placedReplicas", if_known(headroom.placed_replicas())},
          {"moreReplicas", if_known(headroom.more_replicas())},
          {"exact", headroom.exact()},
          {"notModelled", ListOf(headroom.not_modelled())},
          {"limitedBy", if_known(headroom.limited_by().message())},
          {"limit", if_known(LimitOf(headroom.limited_by()))},
          {"reason", hpa.reason()},
          {"stabilizationSeconds", hpa.stabilization_seconds()},
          {"metrics", metrics},
          {"steps", ListOf(hpa.steps())},
          {"warnings", ListOf(hpa.warnings())}};
}

}  // namespace

std::string HpasAsText(const v1::ExplainHpasResponse& response, double load, bool explain) {
  if (response.items().empty()) return "";
  std::vector<std::vector<std::string>> rows = {
      {"NAMESPACE", "NAME", "CURRENT", "DESIRED", "MAX", "REACHABLE", "MORE FIT", "LIMITED BY"}};
  std::string details;
  for (const v1::Hpa& hpa : response.items()) {
    rows.push_back(RowOf(hpa));
    details += DetailsOf(hpa, explain || response.items_size() == 1);
  }
  return absl::StrCat(
      load == 1 ? "" : absl::StrCat("At ", load, " times the present load\n\n"), FormatTable(rows),
      details, response.items_size() > 1 ? "\n" + VerdictOf(response.together()) + "\n" : "");
}

Json HpasAsDocument(const v1::ExplainHpasResponse& response, double load) {
  Json items = Json::array();
  for (const v1::Hpa& hpa : response.items()) items.push_back(DocumentOf(hpa));
  const v1::ExplainHpasResponse::Together& together = response.together();
  return {{"items", items},
          {"together",
           {{"reachable", OrNull(together.has_reachable(), together.reachable())},
            {"podsNeeded", together.pods_needed()},
            {"podsWithoutNode", together.pods_without_node()},
            {"limitedBy", OrNull(together.has_limited_by(), together.limited_by().message())},
            {"limit", OrNull(together.has_limited_by(), LimitOf(together.limited_by()))}}},
          {"setAside", ListOf(response.set_aside())},
          {"load", load}};
}

}  // namespace plimsoll::cli
