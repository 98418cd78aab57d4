#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/cli/terminal.h"
#include "client/report/report.h"
#include "client/report/tables.h"
#include "estimator_core/base/words.h"

namespace plimsoll::internal {
namespace {

using kube::Json;

// The worst first.
enum class Trouble : uint8_t {
  kUnknown,
  kStale,
  kPending,
  kZoneOutage,
  kZoneStrands,
  kHpas,
  kNoHeadroom,
  kPartUnknown,
  kSaving
};

struct Finding {
  Trouble trouble;
  // Among equal troubles, the larger is the worse.
  int64_t size = 0;
  std::string cluster;
  std::string message;
  std::string command;
};

std::string TitleOfRow(const Json& row) {
  return absl::StrCat(row.value("kind", ""), " ", row.value("namespace", ""), "/",
                      row.value("name", ""));
}

class Finder {
 public:
  Finder(const ClusterAnswers& answers, const Json& cluster, std::vector<Finding>& findings)
      : answers_(answers), cluster_(cluster), findings_(findings) {}

  void FindAll() {
    if (cluster_.contains("error"))
      return Add(Trouble::kUnknown, 0, "Nothing is known of it: " + cluster_.value("error", ""),
                 "fit --cpu 1");
    if (cluster_.at("nodes").empty())
      Add(Trouble::kUnknown, 0, "It has no nodes", "fit --cpu 1 --explain");
    if (cluster_.contains("staleSeconds")) {
      Add(Trouble::kStale, 0,
          absl::StrCat("It has been out of contact for ", NumberText(cluster_.at("staleSeconds")),
                       " seconds, so these figures are old"),
          "fit --cpu 1");
    }
    FindPending();
    FindZones();
    FindHpas();
    FindFullWorkloads();
    FindSaving();
    FindUnknownParts();
  }

 private:
  void Add(Trouble trouble, int64_t size, std::string message, const std::string& command) {
    findings_.push_back({trouble, size, cluster_.at("name"), std::move(message),
                         absl::StrCat("plimsoll ", command, answers_.source_flags)});
  }

  // None if the section is unknown.
  std::vector<const Json*> RowsWhere(const char* key,
                                     const std::function<bool(const Json&)>& test) const {
    std::vector<const Json*> rows;
    for (const Json& row : cluster_.at(key)) {
      if (test(row)) rows.push_back(&row);
    }
    return rows;
  }

  void FindPending() {
    const Json& rows = cluster_.at("pending");
    if (rows.empty()) return;
    const int64_t pods = int64_t{answers_.pending->replicas()} + answers_.pending->too_recent();
    Add(Trouble::kPending, pods,
        absl::StrCat(Counted(pods, "pod"), pods == 1 ? " is" : " are", " unschedulable, including ",
                     rows[0].at("pods").dump(), " of ", TitleOfRow(rows[0]), ", because of ",
                     rows[0].value("because", "")),
        "unschedulable -A");
  }

  void FindZones() {
    const auto rows =
        RowsWhere("zones", [](const Json& row) { return row.at("canBeLost") == false; });
    if (rows.empty()) return;
    const Json& worst = *rows[0];
    const int64_t down = worst.at("workloadsDown");
    std::string message = absl::StrCat("Losing zone ", worst.value("name", ""), " would strand ",
                                       Counted(worst.at("strandedPods"), "pod"));
    if (down > 0) absl::StrAppend(&message, " and take down ", Counted(down, "workload"));
    if (rows.size() > 1)
      absl::StrAppend(&message, "; ", Counted(std::ssize(rows) - 1, "other zone"),
                      " cannot be lost either");
    Add(down > 0 ? Trouble::kZoneOutage : Trouble::kZoneStrands, worst.at("strandedPods"), message,
        "survive --lose " +
            ShellWord(absl::StrCat(kReportZoneLabel, "=", worst.value("name", ""))));
  }

  void FindHpas() {
    const auto rows =
        RowsWhere("hpas", [](const Json& row) { return !row.at("reachable").is_null(); });
    if (rows.empty()) return;
    const Json& first = *rows[0];
    Add(Trouble::kHpas, std::ssize(rows),
        absl::StrCat("HPA ", first.value("namespace", ""), "/", first.value("name", ""),
                     " can reach ", first.at("reachable").dump(), " of its ",
                     first.at("maxReplicas").dump(), " replicas, limited by ",
                     first.value("limitedBy", ""), AndOthers(rows, "HPA", " short too")),
        "hpa -A");
  }

  void FindFullWorkloads() {
    const auto rows =
        RowsWhere("workloads", [](const Json& row) { return row.at("moreReplicas") == 0; });
    if (rows.empty()) return;
    const Json& first = *rows[0];
    const auto is_known_by_name = [&](const v1::SurveyResponse::Workload& each) {
      return each.has_object() && first.at("kind") == each.kind() &&
             first.at("namespace") == each.namespace_() && first.at("name") == each.name();
    };
    const std::string fit = absl::StrCat(
        "fit ",
        ShellWord(absl::AsciiStrToLower(first.value("kind", "")) + "/" + first.value("name", "")),
        " --namespace=", ShellWord(first.value("namespace", "")), " --explain");
    Add(Trouble::kNoHeadroom, std::ssize(rows),
        absl::StrCat(TitleOfRow(first), " has no room for one more replica, limited by ",
                     first.value("limitedBy", ""), AndOthers(rows, "workload", " out of room too")),
        std::ranges::any_of(answers_.survey->workloads(), is_known_by_name) ? fit
                                                                            : "report -o csv");
  }

  void FindSaving() {
    constexpr double kWorthThePercent = 5;
    for (const Json* plan : RowsWhere("consolidation", [](const Json& row) {
           return row.at("savingPercent") >= kWorthThePercent;
         })) {
      Add(Trouble::kSaving, plan->at("savingPercent"),
          absl::StrCat("Consolidation would save ", NumberText(plan->at("savingPercent")),
                       "% of the nodes' ", plan->value("costUnit", ""), ", with ",
                       Counted(plan->at("evictions"), "eviction")),
          "consolidate" + answers_.plan_flags);
    }
  }

  // Consolidation is left out: a cluster with no node groups is in no trouble.
  void FindUnknownParts() {
    const std::array<std::array<std::string, 3>, 3> parts = {
        {{"pending", "What is pending", "unschedulable -A"},
         {"zones", "Whether a zone can be lost", absl::StrCat("survive --each ", kReportZoneLabel)},
         {"hpas", "Whether the HPAs can reach their maximums", "hpa -A"}}};
    for (const auto& [key, what, command] : parts) {
      if (cluster_.at(key).is_null())
        Add(Trouble::kPartUnknown, 0,
            absl::StrCat(what, " is unknown: ", cluster_.at("unknown").value(key, "")), command);
    }
  }

  static std::string AndOthers(const std::vector<const Json*>& rows, const std::string& noun,
                               const char* state) {
    if (rows.size() == 1) return "";
    return absl::StrCat("; ", Counted(std::ssize(rows) - 1, "other " + noun),
                        rows.size() == 2 ? " is" : " are", state);
  }

  const ClusterAnswers& answers_;
  const Json& cluster_;
  std::vector<Finding>& findings_;
};

}  // namespace

std::string ShellWord(const std::string& text) {
  const auto is_harmless = [](char each) {
    return absl::ascii_isalnum(each) ||
           absl::string_view("-_./:=,").find(each) != absl::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_harmless)) return text;
  return "'" + absl::StrReplaceAll(text, {{"'", R"('\'')"}}) + "'";
}

kube::Json FindingsIn(const std::vector<ClusterAnswers>& answers, const kube::Json& clusters) {
  std::vector<Finding> findings;
  for (size_t i = 0; i < answers.size(); ++i) Finder(answers[i], clusters[i], findings).FindAll();
  std::ranges::sort(findings, {}, [](const Finding& each) {
    return std::tuple(each.trouble, -each.size, each.cluster, each.message);
  });
  return cli::ListOf(findings, [](const Finding& each) {
    const char* severity = each.trouble <= Trouble::kZoneOutage ? "critical"
                           : each.trouble < Trouble::kSaving    ? "warning"
                                                                : "note";
    return Json{{"severity", severity},
                {"cluster", each.cluster},
                {"message", each.message},
                {"command", each.command}};
  });
}

}  // namespace plimsoll::internal
