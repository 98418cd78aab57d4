#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/fit_result.h"
#include "client/cli/outcome_output.h"
#include "client/cli/terminal.h"
#include "estimator_core/resources/format.h"
#include "support/log.h"

namespace plimsoll::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;
using Report = v1::FitResponse::WorkloadReport;

constexpr const char* kBold = "1";
constexpr const char* kRed = "31";
constexpr const char* kGreen = "32";

std::string Painted(const std::string& text, const char* colour, const TextStyle& style) {
  return style.colour ? absl::StrCat("\x1b[", colour, "m", text, "\x1b[0m") : text;
}

double Units(const std::string& quantity) {
  return static_cast<double>(Quantity::Parse(quantity).value_or(Quantity()).millis()) / 1000;
}

// Rounded, for a glance. -o json has the exact amounts.
std::string Short(const std::string& resource, const std::string& quantity) {
  return FormatRoughly(Quantity::Parse(quantity).value_or(Quantity()), resource);
}

// In use now, taken by the new pods, and left over.
std::string Bar(double total, double free, double taken, bool runs_out, const TextStyle& style) {
  constexpr int kWidth = 20;
  const auto cells = [&](double amount) {
    return total > 0 ? std::clamp<long>(std::lround(amount / total * kWidth), 0, kWidth) : kWidth;
  };
  const auto repeat = [](const char* block, long count) {
    return absl::StrJoin(std::vector<std::string>(count, block), "");
  };
  const long used = cells(total - free);
  const long after = std::max(used, cells(total - free + taken));
  return repeat("█", used) + Painted(repeat("▒", after - used), runs_out ? kRed : kGreen, style) +
         repeat("·", kWidth - after) + (runs_out ? " runs out" : "");
}

std::string Verdict(const FitResult& result, const TextStyle& style) {
  const v1::FitResponse& answer = result.answer;
  const std::string who =
      absl::StrJoin(result.workloads, " + ", [&](std::string* out, const auto& each) {
        absl::StrAppend(out, result.of_sets ? absl::StrCat(each.workload.replicas(), " x ") : "",
                        TitleOf(each));
      });
  const std::string count =
      absl::StrCat(answer.replicas(), " more ", result.of_sets ? "set" : "replica",
                   answer.replicas() == 1 ? " fits" : "s fit");
  std::string text = absl::StrCat(
      who, ": ", Painted(count, answer.replicas() > 0 ? kBold : kRed, style),
      answer.has_without_preemption()
          ? absl::StrCat(" with preemption, and ", answer.without_preemption(), " without")
          : "",
      "\nLimited by ", Printable(answer.limited_by().message()), "\n");
  if (answer.nodes_removed() > 0) {
    absl::StrAppend(&text, "Without ", answer.nodes_removed(), " of ",
                    answer.nodes() + answer.nodes_removed(),
                    " nodes. Their pods were not placed again\n");
  }
  if (!answer.not_modelled().empty()) {
    absl::StrAppend(&text, "Not exact, as the count leaves out: ",
                    Printable(absl::StrJoin(answer.not_modelled(), "; ")), "\n");
  } else if (!answer.exact()) {
    text += "Not exact: the count depends on where the scheduler puts the pods\n";
  }
  return text;
}

std::string RoomTable(const FitResult& result, const TextStyle& style) {
  const v1::FitResponse& answer = result.answer;
  const auto is_limit = [&](absl::string_view rule, const std::string& subject) {
    const auto is_it = [&](const v1::Reason& each) {
      return each.rule() == rule && each.subject() == subject;
    };
    // An older estimator sends no `limits`.
    return is_it(answer.limited_by()) || std::ranges::any_of(answer.limits(), is_it);
  };
  Rows rows = {{"RESOURCE", "EACH", "FREE", "ROOM FOR", "IN USE █  NEW ▒"}};
  for (int i = 0; i < answer.workloads_size() && i < std::ssize(result.workloads); ++i) {
    const v1::Workload& workload = result.workloads[i].workload;
    const double pods = static_cast<double>(answer.replicas()) * workload.replicas();
    for (const auto& each : answer.workloads(i).resources()) {
      rows.push_back({Printable(result.of_sets ? absl::StrCat(workload.name(), ": ", each.name())
                                               : each.name()),
                      Short(each.name(), each.per_pod()),
                      absl::StrCat(Short(each.name(), each.free()), " of ",
                                   Short(each.name(), each.allocatable())),
                      absl::StrCat(each.room_for()),
                      Bar(Units(each.allocatable()), Units(each.free()),
                          pods * Units(each.per_pod()), is_limit("resource", each.name()), style)});
    }
  }
  for (const auto& each : answer.quotas()) {
    rows.push_back(
        {Printable(absl::StrCat("quota ", each.name(), ": ", each.entry())),
         Short(each.entry(), each.per_set()),
         absl::StrCat(Short(each.entry(), each.left()), " of ", Short(each.entry(), each.hard())),
         absl::StrCat(each.room_for()),
         Bar(Units(each.hard()), Units(each.left()), answer.replicas() * Units(each.per_set()),
             is_limit("quota", each.name()) && each.room_for() == answer.replicas(), style)});
  }
  return FormatTable(rows);
}

std::string Explanation(const Report& report, int32_t nodes) {
  Rows excluded = {{"NODES", absl::StrCat("(", nodes, " in all)")},
                   {absl::StrCat(report.usable_nodes()), "have room for a pod"}};
  for (const auto& each : report.excluded()) {
    excluded.push_back({absl::StrCat(each.nodes()),
                        Printable(each.reason().rule() == "resource"
                                      ? "have too little " + each.reason().message()
                                      : "are excluded by " + each.reason().message())});
  }
  Rows requests = {{"RESOURCE", "STRANDED", "THE POD'S REQUEST"}};
  for (const auto& each : report.resources()) {
    const std::string sum =
        absl::StrJoin(each.parts(), " + ", [](std::string* out, const auto& part) {
          absl::StrAppend(out, part.amount(), " for ", part.source(),
                          part.defaulted_by().empty() ? "" : " (from " + part.defaulted_by() + ")");
        });
    requests.push_back({Printable(each.name()), Short(each.name(), each.stranded()),
                        Printable(absl::StrCat(each.per_pod(), sum.empty() ? "" : " = ", sum))});
  }
  return absl::StrCat("\n", FormatTable(excluded), "\n", FormatTable(requests));
}

}  // namespace

std::string TitleOf(const kube::WorkloadManifest& manifest) {
  const v1::Workload& workload = manifest.workload;
  return Printable(absl::StrCat(NamesOf(manifest.kind).kind, workload.name().empty() ? " in " : " ",
                                workload.namespace_(), workload.name().empty() ? "" : "/",
                                workload.name()));
}

std::string FormatAsClusterTable(const std::vector<FitResult>& results) {
  const bool of_sets = results.front().of_sets;
  Rows rows = {
      {"CLUSTER", "WORKLOAD", of_sets ? "MORE SETS" : "MORE REPLICAS", "EXACT", "LIMITED BY"}};
  for (const FitResult& result : results) {
    const v1::FitResponse& answer = result.answer;
    auto& row = rows.emplace_back();
    row = {Printable(result.cluster), TitleOf(result.workloads.front())};
    if (result.problem.ok()) {
      row.insert(row.end(), {absl::StrCat(answer.replicas()), answer.exact() ? "yes" : "no",
                             Printable(answer.limited_by().message())});
    } else {
      row.insert(row.end(), {"unknown", "-", Printable(result.problem.message())});
    }
  }
  if (results.size() == 1 || results[0].cluster != results[1].cluster) {
    for (auto& row : rows) row.erase(row.begin() + 1);
  }
  return FormatTable(rows);
}

std::string FormatAsText(const FitResult& result, const TextStyle& style) {
  const v1::FitResponse& answer = result.answer;
  // That table is of the room that is free now, which says little once pods are evicted.
  std::string text = absl::StrCat(Verdict(result, style),
                                  answer.victims().pods() > 0 ? VictimsAsText(answer.victims())
                                                              : "\n" + RoomTable(result, style),
                                  SuggestionsAsText("", answer.suggestions()));
  for (int i = 0; style.explain && i < answer.workloads_size() && i < std::ssize(result.workloads);
       ++i) {
    if (result.of_sets)
      absl::StrAppend(&text, "\n", Painted(TitleOf(result.workloads[i]), kBold, style));
    text += Explanation(answer.workloads(i), answer.nodes());
  }
  if (answer.placement().empty()) return text;
  Rows rows = {{Printable(style.placement_by), "NEW REPLICAS"}};
  for (const auto& [name, count] :
       std::map<std::string, int32_t>(answer.placement().begin(), answer.placement().end())) {
    rows.push_back({name.empty() ? "<none>" : Printable(name), absl::StrCat(count)});
  }
  return absl::StrCat(text, "\n", FormatTable(rows));
}

}  // namespace plimsoll::cli
