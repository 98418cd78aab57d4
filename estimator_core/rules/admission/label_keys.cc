#include "absl/strings/str_cat.h"
#include "estimator_core/rules/admission/steps.h"

namespace plimsoll {
namespace {

// A key that the pod lacks is skipped.
void Fold(const std::vector<std::string>& keys, SelectorOperator op, PodTemplate& pod,
          std::optional<LabelSelector>& selector) {
  if (!selector) return;
  for (const std::string& key : keys) {
    if (const auto label = pod.labels.find(key); label != pod.labels.end()) {
      selector->push_back({key, op, {label->second}});
    } else if (key == "pod-template-hash" || key == "controller-revision-hash") {
      pod.not_modelled.push_back(absl::StrCat(key, " (pods of every revision are counted)"));
    }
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
