#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "estimator_core/rules/admission/steps.h"

namespace plimsoll {
namespace {

// Controllers put these on pods, so a template cannot say what their values will be.
void NoteIfSetByController(const std::string& key, PodTemplate& pod) {
  constexpr std::array kKeys = {"pod-template-hash",
                                "controller-revision-hash",
                                "controller-uid",
                                "batch.kubernetes.io/controller-uid",
                                "batch.kubernetes.io/job-completion-index",
                                "apps.kubernetes.io/pod-index",
                                "statefulset.kubernetes.io/pod-name"};
  if (!pod.labels.contains(key) && std::ranges::count(kKeys, key) > 0) {
    pod.not_modelled.push_back(
        absl::StrCat("the label ", key, ", which a controller adds to pods"));
  }
}

// A key that the pod lacks is skipped.
void Fold(const std::vector<std::string>& keys, SelectorOperator op, PodTemplate& pod,
          std::optional<LabelSelector>& selector) {
  if (!selector) return;
  for (const Requirement& requirement : *selector) NoteIfSetByController(requirement.key, pod);
  for (const std::string& key : keys) {
    NoteIfSetByController(key, pod);
    const auto label = pod.labels.find(key);
    if (label != pod.labels.end()) selector->push_back({key, op, {label->second}});
  }
}

}  // namespace

void ApplyLabelKeys(PodTemplate& pod) {
  for (auto* terms : {&pod.affinity, &pod.anti_affinity}) {
    for (PodAffinityTerm& term : *terms) {
      Fold(term.match_label_keys, SelectorOperator::kIn, pod, term.selector);
      Fold(term.mismatch_label_keys, SelectorOperator::kNotIn, pod, term.selector);
    }
  }
  for (SpreadConstraint& spread : pod.spread) {
    Fold(spread.match_label_keys, SelectorOperator::kIn, pod, spread.selector);
  }
}

}  // namespace plimsoll
