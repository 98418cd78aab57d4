#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "kube/files/documents.h"
#include "kube/kinds/counted_workload.h"
#include "proto/plimsoll/v1/estimator.pb.h"

namespace plimsoll::cli {

// One question and its answer.
struct FitResult {
  // One workload of the request.
  struct Pods {
    // Its position in `workloads`.
    size_t of = 0;
    std::string role;
    v1::Workload workload;
  };

  // The answer counts sets, and not pods.
  bool of_sets() const { return together || !workloads[0].unit.empty(); }
  // The answer is only about the nodes that lack room.
  bool of_daemons() const {
    return std::ranges::all_of(workloads, &kube::CountedWorkload::is_daemon);
  }
  const kube::CountedWorkload& WorkloadOf(const v1::FitResponse::DaemonReport& report) const {
    return workloads[pods[std::min<size_t>(report.workload(), pods.size() - 1)].of];
  }

  std::vector<kube::CountedWorkload> workloads;
  // A set is all the replicas of all of them. Otherwise it is one unit of the only one.
  bool together = false;
  std::vector<Pods> pods;
  v1::FitResponse answer;
  // With --all-clusters: whose answer it is, and why there is none.
  std::string cluster;
  absl::Status problem;
};

struct TextStyle {
  bool explain = false;
  bool colour = false;
  // The heading of the placement's first column.
  std::string placement_by;
};

// Such as "Deployment shop/web".
std::string TitleOf(const kube::CountedWorkload& workload);

std::string FormatAsText(const FitResult& result, const TextStyle& style);

// A row for each result.
std::string FormatAsClusterTable(const std::vector<FitResult>& results);

// One object for one result, and `items` for several or for results with a cluster.
kube::Json AsDocument(const std::vector<FitResult>& results);

}  // namespace plimsoll::cli
