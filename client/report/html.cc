// A report as one page. Only the template writes markup, and it escapes every value from a cluster.

#include <algorithm>
#include <cmath>
#include <map>
#include <mustache.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/report/report.h"
#include "client/report/tables.h"
#include "embedded/page_css.h"
#include "embedded/page_html.h"
#include "embedded/page_js.h"

namespace plimsoll::internal {
namespace {

using kube::Json;
using Data = kainjow::mustache::data;
using Fields = kainjow::mustache::object;
using Items = kainjow::mustache::list;

// Further rows wait hidden, so that the browser need not lay them out.
constexpr size_t kRowsShownAtFirst = 25;

Data TableData(const ReportTable& table, const Json& cluster) {
  Items columns;
  for (const ReportColumn& column : table.columns)
    columns.emplace_back(
        Fields{{"heading", column.heading}, {"number", column.unit != ReportColumn::Unit::kText}});
  Items rows;
  rows.reserve(cluster.at(table.key).size());
  for (const Json& row : cluster.at(table.key)) {
    Items cells;
    cells.reserve(table.columns.size());
    for (const ReportColumn& column : table.columns) {
      Data& cell = cells.emplace_back("text", column.TextIn(row));
      if (column.unit != ReportColumn::Unit::kText) cell.set("value", row.at(column.key).dump());
    }
    const bool is_hidden = rows.size() >= kRowsShownAtFirst;
    rows.emplace_back("cells", cells).set("hidden", is_hidden);
  }
  const std::string why = table.WhyNoRows(cluster);
  Data data(Fields{{"title", table.title},
                   {"key", table.key},
                   {"why", why},
                   {"has_rows", why.empty()},
                   {"columns", columns}});
  data.set("rows", rows);
  return data;
}

// A square for each node, by pool, with the tens of the percentage of its fuller resource.
Data HeatMapData(const Json& nodes) {
  std::map<std::string, Items> by_pool;
  for (const Json& node : nodes) {
    const double cpu = node.at("cpuPercent");
    const double memory = node.at("memoryPercent");
    const int tens = std::clamp(static_cast<int>(std::max(cpu, memory) / 10), 0, 9);
    const bool is_open = node.at("open");
    by_pool[node.at("pool")].emplace_back(Fields{
        {"level", is_open ? absl::StrCat(tens / 2) : "closed"},
        {"mark", is_open ? absl::StrCat(tens) : "x"},
        {"about", absl::StrFormat("%s: %.0f%% of CPU, %.0f%% of memory%s", node.value("name", ""),
                                  cpu, memory, is_open ? "" : ", cordoned or not ready")}});
  }
  Items pools;
  for (const auto& [pool, squares] : by_pool)
    pools.emplace_back(Fields{{"pool", pool.empty() ? "No pool" : pool},
                              {"count", absl::StrCat(squares.size())},
                              {"squares", squares}});
  return pools;
}

// A grid with CPU across and memory upward, shaded by the number of digits of the count.
Data PlotData(const Json& sizes) {
  std::map<double, Items, std::greater<>> by_memory;
  Items cpus;
  for (const Json& size : sizes) {
    const int64_t fit = size.at("fit");
    const std::string count = absl::StrCat(fit);
    by_memory[size.at("memory")].emplace_back(
        Fields{{"level", fit == 0 ? "none" : absl::StrCat(std::min<size_t>(count.size() - 1, 4))},
               {"fit", count}});
    if (by_memory.size() == 1) cpus.emplace_back("cpu", NumberText(size.at("cpu")));
  }
  Items lines;
  for (const auto& [memory, counts] : by_memory)
    lines.emplace_back(Fields{{"memory", BytesText(memory)}, {"counts", counts}});
  return Fields{{"cpus", cpus}, {"lines", lines}};
}

void FillCluster(const Json& cluster, size_t number, Data& data) {
  data.set("id", absl::StrCat("cluster-", number));
  data.set("name", cluster.value("name", ""));
  data.set("summary", SummaryOf(cluster));
  data.set("known", !cluster.contains("error"));
  if (cluster.contains("error")) return;
  data.set("pools", HeatMapData(cluster.at("nodes")));
  data.set("plot", PlotData(cluster.at("podSizes")));
  Items tables;
  tables.reserve(ReportTables().size());
  for (const ReportTable& table : ReportTables()) {
    if (absl::string_view(table.key) != "podSizes") tables.push_back(TableData(table, cluster));
  }
  data.set("tables", tables);
  Items warnings;
  for (const Json& warning : cluster.at("warnings"))
    warnings.emplace_back("text", warning.get<std::string>());
  data.set("warnings", warnings);
  data.set("has_warnings", !warnings.empty());
}

}  // namespace

std::string ReportAsHtml(const Json& report) {
  Items findings;
  for (const Json& finding : report.at("findings")) {
    Data& fields = findings.emplace_back();
    for (const auto& field : finding.items())
      fields.set(field.key(), field.value().get<std::string>());
  }
  Items clusters(report.at("clusters").size());
  for (size_t i = 0; i < clusters.size(); ++i)
    FillCluster(report.at("clusters")[i], i, clusters[i]);
  Data page(Fields{{"style", embedded::page_css},
                   {"script", embedded::page_js},
                   {"time", report.value("time", "")},
                   {"is_fleet", clusters.size() > 1},
                   {"findings", findings}});
  page.set("clusters", clusters);
  return kainjow::mustache::mustache(embedded::page_html).render(page);
}

}  // namespace plimsoll::internal
