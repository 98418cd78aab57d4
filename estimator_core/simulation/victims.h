#pragma once

#include <set>
#include <string>
#include <vector>

#include "estimator_core/simulation/simulation.h"

namespace plimsoll::internal {

// What preemption has done in a simulation.
struct Victims {
  struct OfWorkload {
    WorkloadName name;
    int64_t pods = 0;
    // Those whose replacement has found a node, and why the others have none.
    int64_t replaced = 0;
    Reason reason;
  };
  struct BrokenBudget {
    std::string name_space;
    std::string name;
    int32_t disruptions_allowed = 0;
    int64_t victims = 0;
  };

  int64_t pods = 0;
  int64_t replaced = 0;
  // Those that lose the most pods for good come first.
  std::vector<OfWorkload> workloads;
  // In order of namespace and name.
  std::vector<BrokenBudget> broken_budgets;
};

Victims VictimsIn(Simulation& finished);

// Adds what the simulation could not model of the pods that it made or moved. False if there was
// any such thing, or a rule that is stricter than kube-scheduler's.
bool IsFullyModelled(Simulation& finished, std::set<std::string>& not_modelled);

}  // namespace plimsoll::internal
