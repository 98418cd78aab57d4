// The DaemonSets of a Fit question, whose pods take their room before any set is counted.
#pragma once

#include <vector>

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

class Daemons {
 public:
  // Takes the DaemonSets out of `question`, which must outlive this.
  Daemons(const Snapshot& snapshot, FitQuestion& question);

  // For the trial: the question's workloads, whose class ids are their positions, then the
  // DaemonSets, and then the pods that those have now.
  SortedPods Pods();
  // Puts each DaemonSet's pod on each node that suits it, in place of the one that it has there.
  std::vector<DaemonReport> Place(Trial& trial);
  // The question's assumed pods, and those that Place has added.
  const std::vector<PodSet>& charged() const { return charged_; }

 private:
  struct Set {
    size_t position;
    FitWorkload workload;
    // By slot, the replica group of its pod there.
    std::map<Slot, size_t> running;
  };

  DaemonReport Place(Trial& trial, ClassId id, const Set& set);

  const Snapshot& snapshot_;
  FitQuestion& question_;
  std::vector<Set> sets_;
  std::vector<PodSet> charged_;
};

}  // namespace plimsoll::internal
