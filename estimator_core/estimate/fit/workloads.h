// From a question's workloads to what a trial and the quotas need of them.
#pragma once

#include <vector>

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Admits each workload's pod. On a trial made from these, workload i has class i.
SortedPods AdmitWorkloads(const Snapshot& snapshot, absl::Span<const FitWorkload> workloads);
// The candidates for one set of them, on such a trial. Notes the objects set aside that matter.
std::vector<Candidates> CandidatesForSet(Trial& trial, absl::Span<const FitWorkload> workloads,
                                         ShouldStop should_stop);
// The nodes that the question does not take to be gone.
NodeSet NodesLeft(const Snapshot& snapshot, const FitQuestion& question, ShouldStop should_stop);
// What the quotas leave for one set. The context's new pods are the question's workloads'.
std::vector<QuotaRoom> QuotasForSet(const RuleContext& context,
                                    absl::Span<const FitWorkload> workloads,
                                    absl::Span<const PodSet> charged);

}  // namespace plimsoll::internal
