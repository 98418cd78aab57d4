// A report is one document, which `-o json` prints as it is. The other forms show its lists as
// tables.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "kube/files/documents.h"
#include "proto/plimsoll/v1/estimator.pb.h"

namespace plimsoll::internal {

// What the estimator said of one cluster. Without a survey, nothing else was asked.
struct ClusterAnswers {
  std::string name;
  // The flags with which another command reaches this cluster, and those that it needs for a
  // consolidation. Both are ready for a shell, and start with a space unless they are empty.
  std::string source_flags;
  std::string plan_flags;

  absl::StatusOr<v1::SurveyResponse> survey;
  absl::StatusOr<v1::ExplainHpasResponse> hpas;
  absl::StatusOr<v1::ListUnschedulableResponse> pending;
  // Of each zone in turn.
  absl::StatusOr<v1::SurviveResponse> losses;
  absl::StatusOr<v1::PlanConsolidationResponse> plan;
};

inline constexpr const char* kReportZoneLabel = "topology.kubernetes.io/zone";

// One entry of the document's `clusters`. A section that is not known is null, and `unknown` says
// why.
kube::Json SectionsOf(const ClusterAnswers& answers);
// The document's `findings`, the worst first. `clusters` has the sections of each of `answers`.
kube::Json FindingsIn(const std::vector<ClusterAnswers>& answers, const kube::Json& clusters);
// As one word for a POSIX shell.
std::string ShellWord(const std::string& text);

std::string ReportAsText(const kube::Json& report);
std::string ReportAsMarkdown(const kube::Json& report);
std::string ReportAsCsv(const kube::Json& report);
std::string ReportAsHtml(const kube::Json& report);

}  // namespace plimsoll::internal
