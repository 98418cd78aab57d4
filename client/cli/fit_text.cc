#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/fit_result.h"
#include "client/cli/outcome_output.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/words.h"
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

// Such as "3 more groups".
std::string MoreOf(const FitResult& result, const char* more) {
  const std::string& unit = result.workloads[0].unit;
  const int32_t count = result.answer.replicas();
  return absl::StrCat(count, more,
                      result.together ? "set" : Printable(unit.empty() ? "replica" : unit),
                      count == 1 ? "" : "s");
}

std::string RoomOnNodes(const v1::FitResponse::DaemonReport& report) {
  return absl::StrCat(report.nodes() - report.nodes_without_room(), " of ",
                      Counted(report.nodes(), "node"));
}

// What each unit of a workload is made of, and how far KEDA takes it.
std::string UnitsAsText(const FitResult& result) {
  std::string text;
  for (const kube::CountedWorkload& each : result.workloads) {
    const std::string of = result.together ? " of " + TitleOf(each) : "";
    if (!each.unit.empty()) {
      const std::string pods =
          absl::StrJoin(each.parts, " + ", [](std::string* out, const auto& part) {
            absl::StrAppend(out, part.role.empty()
                                     ? Counted(part.workload.replicas(), "pod")
                                     : absl::StrCat(part.workload.replicas(), " x ", part.role));
          });
      const std::string subject =
          result.together && each.is_whole ? TitleOf(each) : absl::StrCat("One ", each.unit, of);
      absl::StrAppend(&text, Printable(absl::StrCat(subject, " is ", pods)), "\n");
    }
    if (each.steers && !each.steers->autoscaler.empty())
      absl::StrAppend(&text, "KEDA's maximum", of, " is ", each.steers->max, "\n");
  }
  return text;
}

std::string CountAsText(const FitResult& result, const TextStyle& style) {
  const v1::FitResponse& answer = result.answer;
  std::vector<std::string> who;
  for (const kube::CountedWorkload& each : result.workloads) {
    if (!each.is_daemon())
      who.push_back(
          absl::StrCat(result.together ? absl::StrCat(each.replicas, " x ") : "", TitleOf(each)));
  }
  const std::string count = MoreOf(result, " more ") + (answer.replicas() == 1 ? " fits" : " fit");
  return absl::StrCat(
      absl::StrJoin(who, " + "), ": ", Painted(count, answer.replicas() > 0 ? kBold : kRed, style),
      answer.has_without_preemption()
          ? absl::StrCat(" with preemption, and ", answer.without_preemption(), " without")
          : "",
      "\n", UnitsAsText(result), "Limited by ", Printable(answer.limited_by().message()), "\n");
}

std::string NodesWithoutRoomAsText(const v1::FitResponse::DaemonReport& report) {
  if (report.without_room().empty()) return "";
  Rows rows = {{"  NODE WITHOUT ROOM", "LIMITED BY"}};
  for (const auto& node : report.without_room())
    rows.push_back({"  " + Printable(node.name()), Printable(node.reason().message())});
  if (const int more = report.nodes_without_room() - report.without_room_size(); more > 0)
    rows.push_back({absl::StrCat("  and ", more, " more")});
  return FormatTable(rows);
}

std::string Verdict(const FitResult& result, const TextStyle& style) {
  const v1::FitResponse& answer = result.answer;
  std::string text;
  for (const v1::FitResponse::DaemonReport& report : answer.daemons()) {
    absl::StrAppend(&text, TitleOf(result.WorkloadOf(report)), ": ",
                    Painted("room on " + RoomOnNodes(report),
                            report.nodes_without_room() == 0 ? kBold : kRed, style),
                    "\n", NodesWithoutRoomAsText(report));
  }
  if (!result.of_daemons()) text += CountAsText(result, style);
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

std::string CountInTable(const FitResult& result) {
  const v1::FitResponse& answer = result.answer;
  if (result.of_daemons() && answer.daemons_size() == 1) return RoomOnNodes(answer.daemons(0));
  return result.of_sets() && !result.together ? MoreOf(result, " ")
                                              : absl::StrCat(answer.replicas());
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
  for (int i = 0; i < answer.workloads_size() && i < std::ssize(result.pods); ++i) {
    const v1::Workload& workload = result.pods[i].workload;
    if (workload.on_each_node()) continue;
    std::string whose = result.pods[i].role;
    if (result.together)
      whose =
          absl::StrCat(result.workloads[result.pods[i].of].name, whose.empty() ? "" : "/", whose);
    const double pods = static_cast<double>(answer.replicas()) * workload.replicas();
    for (const auto& each : answer.workloads(i).resources()) {
      rows.push_back(
          {Printable(result.together || !whose.empty() ? absl::StrCat(whose, ": ", each.name())
                                                       : each.name()),
           Short(each.name(), each.per_pod()),
           absl::StrCat(Short(each.name(), each.free()), " of ",
                        Short(each.name(), each.allocatable())),
           absl::StrCat(each.room_for()),
           Bar(Units(each.allocatable()), Units(each.free()), pods * Units(each.per_pod()),
               is_limit("resource", each.name()), style)});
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

std::string TitleOf(const kube::CountedWorkload& workload) {
  return Printable(absl::StrCat(workload.type.kind, workload.name.empty() ? " in " : " ",
                                workload.name_space, workload.name.empty() ? "" : "/",
                                workload.name));
}

std::string FormatAsClusterTable(const std::vector<FitResult>& results) {
  const bool of_sets = results.front().together;
  Rows rows = {
      {"CLUSTER", "WORKLOAD", of_sets ? "MORE SETS" : "MORE REPLICAS", "EXACT", "LIMITED BY"}};
  for (const FitResult& result : results) {
    const v1::FitResponse& answer = result.answer;
    auto& row = rows.emplace_back();
    row = {Printable(result.cluster), TitleOf(result.workloads.front())};
    if (result.problem.ok()) {
      row.insert(row.end(), {CountInTable(result), answer.exact() ? "yes" : "no",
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
  const bool has_room_table = answer.victims().pods() == 0 && !result.of_daemons();
  std::string text = absl::StrCat(
      Verdict(result, style),
      has_room_table ? "\n" + RoomTable(result, style) : VictimsAsText(answer.victims()),
      SuggestionsAsText("", answer.suggestions()));
  for (int i = 0; style.explain && i < answer.workloads_size() && i < std::ssize(result.pods);
       ++i) {
    const FitResult::Pods& pods = result.pods[i];
    const std::string title = absl::StrCat(TitleOf(result.workloads[pods.of]),
                                           pods.role.empty() ? "" : ": ", Printable(pods.role));
    if (result.of_sets()) absl::StrAppend(&text, "\n", Painted(title, kBold, style));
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
