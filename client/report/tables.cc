#include "client/report/tables.h"

#include <array>
#include <cmath>

#include "absl/strings/str_format.h"
#include "estimator_core/base/words.h"

namespace plimsoll::internal {

std::string NumberText(double number) {
  return std::abs(number) >= 1000 ? absl::StrFormat("%.0f", number)
                                  : absl::StrFormat("%.4g", std::round(number * 1000) / 1000);
}

std::string BytesText(double bytes) {
  constexpr std::array kUnits = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return NumberText(bytes) + kUnits.at(unit);
}

std::string ReportColumn::TextIn(const kube::Json& row) const {
  const kube::Json& value = row.at(key);
  if (value.is_string())
    return value.get_ref<const std::string&>().empty() ? "-" : value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_null()) return "unknown";
  if (unit == Unit::kPercent) return absl::StrFormat("%.0f%%", value.get<double>());
  const bool is_bytes =
      unit == Unit::kBytes || (unit == Unit::kAmount && row.at("resource") == "memory");
  return is_bytes ? BytesText(value) : NumberText(value);
}

std::string ReportTable::WhyNoRows(const kube::Json& cluster) const {
  const kube::Json& rows = cluster.at(key);
  if (rows.is_null()) return "Unknown: " + cluster.at("unknown").at(key).get<std::string>();
  return rows.empty() ? if_empty : "";
}

const std::vector<ReportTable>& ReportTables() {
  using enum ReportColumn::Unit;
  const ReportColumn scope = {"scope", "Scope"};
  const ReportColumn name = {"name", "Name"};
  const ReportColumn kind = {"kind", "Kind"};
  const ReportColumn name_space = {"namespace", "Namespace"};
  const ReportColumn exact = {"exact", "Exact"};
  const ReportColumn limit = {"limitedBy", "Limited by"};
  static const auto* const kTables = new std::vector<ReportTable>{
      {"capacity",
       "Capacity",
       "There are no nodes.",
       {scope,
        name,
        {"nodes", "Nodes", kNumber},
        {"resource", "Resource"},
        {"allocatable", "Allocatable", kAmount},
        {"used", "Used", kAmount},
        {"free", "Free", kAmount},
        {"stranded", "Stranded", kAmount}}},
      {"largestPods",
       "The largest pods that still fit",
       "There are no nodes.",
       {scope,
        name,
        {"mostCpu", "Most CPU", kNumber},
        {"withMemory", "With memory", kBytes},
        {"mostMemory", "Most memory", kBytes},
        {"withCpu", "With CPU", kNumber}}},
      {"pending",
       "Pending pods",
       "No pod is unschedulable.",
       {kind, name_space, name, {"pods", "Pods", kNumber}, {"because", "Because of"}}},
      {"zones",
       "Losing a zone",
       "No node is in a zone.",
       {name,
        {"nodes", "Nodes", kNumber},
        {"canBeLost", "Can be lost"},
        {"strandedPods", "Stranded pods", kNumber},
        {"workloadsDown", "Workloads down", kNumber},
        exact}},
      {"hpas",
       "HPAs that cannot reach their maximums",
       "There are none.",
       {name_space,
        name,
        {"replicas", "Replicas", kNumber},
        {"reachable", "Reachable", kNumber},
        {"maxReplicas", "Maximum", kNumber},
        exact,
        limit}},
      {"workloads",
       "Each workload's headroom",
       "There are no workloads.",
       {kind,
        name_space,
        name,
        {"pods", "Pods", kNumber},
        {"moreReplicas", "More fit", kNumber},
        exact,
        limit}},
      {"consolidation",
       "Consolidation",
       "",
       {{"costBefore", "Cost now", kNumber},
        {"cost", "After", kNumber},
        {"savingPercent", "Saving", kPercent},
        {"lowerBound", "At best", kNumber},
        {"costUnit", "Unit"},
        {"steps", "Steps", kNumber},
        {"evictions", "Evictions", kNumber},
        {"timeLimitReached", "Cut short"}}},
      {"nodes",
       "Nodes",
       "There are no nodes.",
       {name,
        {"pool", "Pool"},
        {"zone", "Zone"},
        {"open", "Open"},
        {"pods", "Pods", kNumber},
        {"cpuPercent", "CPU requested", kPercent},
        {"memoryPercent", "Memory requested", kPercent}},
       /*is_detail=*/true},
      {"podSizes",
       "Pod sizes",
       "",
       {{"cpu", "CPU", kNumber}, {"memory", "Memory", kBytes}, {"fit", "More fit", kNumber}},
       /*is_detail=*/true}};
  return *kTables;
}

std::string SummaryOf(const kube::Json& cluster) {
  if (cluster.contains("error")) return "Unknown: " + cluster.at("error").get<std::string>();
  const kube::Json& usual = cluster.at("usualPod");
  int64_t pods = 0;
  for (const kube::Json& node : cluster.at("nodes")) pods += node.at("pods").get<int64_t>();
  return absl::StrCat(
      Counted(std::ssize(cluster.at("nodes")), "node"), " and ", Counted(pods, "pod"),
      ". Stranded is what stays free once the nodes are full of its median pod, of ",
      NumberText(usual.at("cpu")), " CPU and ", BytesText(usual.at("memory")), ".");
}

}  // namespace plimsoll::internal
