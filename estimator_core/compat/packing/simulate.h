#pragma once

#include "estimator_core/packing/ruled_class.h"
#include "estimator_core/search/emptiest_first.h"

namespace plimsoll {

namespace internal {

// A trial of classes whose rules the caller has worked out.
class TrialOfRuledClasses : public Trial {
 public:
  TrialOfRuledClasses(std::vector<RuledClass> classes, Room room)
      : Trial(std::move(room), nullptr, classes.size()) {
    for (size_t i = 0; i < classes.size(); ++i) {
      const PodClass& pods = classes[i].pods;
      SetConstraints(i, {.rules = std::move(classes[i].rules)});
      AddClass(ClassFor(i, pods.footprint, pods.eligible, {}));
      candidates.push_back({i, pods});
      for (const DomainRule& rule : RulesOf(i)) candidates.back().rules.push_back(&rule);
    }
    FindColumns();
  }

  std::vector<Candidates> candidates;
};

}  // namespace internal

// See internal::PlaceEmptiestFirst. A rule's `counts_class` is in the order of `classes`.
inline Filling Simulate(std::vector<RuledClass> classes, Room room, int32_t limit,
                        ShouldStop should_stop, std::vector<int32_t>& per_node) {
  internal::TrialOfRuledClasses trial(std::move(classes), std::move(room));
  Filling filling = PlaceEmptiestFirst(trial, trial.candidates, limit, should_stop);
  per_node = filling.per_node;
  return filling;
}

struct Leftover {
  int64_t pods = 0;
  // The first class that did not fit, and the rule, if any, that kept it from the most nodes.
  std::optional<PodClass> of_class;
  std::optional<Reason> stopped_by;
};

// The same for as much of one set as fits, which takes its room from `room`.
inline Leftover PlaceOneSet(std::vector<RuledClass> classes, Room& room, ShouldStop should_stop) {
  internal::TrialOfRuledClasses trial(std::move(classes), room);
  const internal::Shortfall left = PlaceOneSetEmptiestFirst(trial, trial.candidates, should_stop);
  room = trial.room();
  if (left.of_class == nullptr) return {};
  return {left.pods, left.of_class->pods, left.stopped_by};
}

}  // namespace plimsoll
