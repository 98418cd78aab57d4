#include "kube/convert/node_constraints.h"

#include <algorithm>
#include <array>

#include "estimator_core/base/errors.h"
#include "kube/convert/field_error.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/selectors.h"

namespace plimsoll::kube {
namespace {

absl::Status ConvertOnLabel(const k8s::Requirement& requirement, Requirement& out) {
  PLIMSOLL_RETURN_IF_ERROR(ConvertRequirement(requirement, out));
  return CheckOnLabel(out);
}

absl::Status ConvertOnName(const k8s::Requirement& requirement, Requirement& out) {
  PLIMSOLL_RETURN_IF_ERROR(ConvertRequirement(requirement, out));
  if (out.key != "metadata.name") return FieldError("key", "must be metadata.name");
  if (out.op != SelectorOperator::kIn && out.op != SelectorOperator::kNotIn) {
    return FieldError("operator", "must be In or NotIn");
  }
  return out.values.size() == 1 ? absl::OkStatus() : FieldError("values", "must have one name");
}

absl::Status ConvertTerm(const k8s::NodeSelector::Term& term, NodeSelectorTerm& out) {
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem(
      "matchExpressions", term.match_expressions(),
      [&](const auto& each) { return ConvertOnLabel(each, out.on_labels.emplace_back()); }));
  return ForEachItem("matchFields", term.match_fields(), [&](const auto& each) {
    return ConvertOnName(each, out.on_name.emplace_back());
  });
}

}  // namespace

absl::Status ConvertNodeAffinity(const k8s::NodeSelector& selector, NodeAffinity& out) {
  size_t requirements = 0;
  for (const auto& term : selector.node_selector_terms()) {
    requirements += std::max(1, term.match_expressions_size() + term.match_fields_size());
  }
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("nodeSelectorTerms", requirements, kMaxAffinityRequirements));
  return ForEachItem("nodeSelectorTerms", selector.node_selector_terms(),
                     [&](const auto& term) { return ConvertTerm(term, out.emplace_back()); });
}

absl::Status ConvertToleration(const k8s::Toleration& toleration, std::vector<Toleration>& out) {
  const std::string& op = toleration.operator_();
  if (op == "Lt" || op == "Gt") return absl::OkStatus();
  Toleration& added = out.emplace_back();
  added.is_timed = toleration.has_toleration_seconds();
  if (!toleration.key().empty()) added.key = toleration.key();
  if (op == "Exists") {
    if (!toleration.value().empty()) return FieldError("value", "must be empty with Exists");
  } else if (op.empty() || op == "Equal") {
    if (!added.key) return FieldError("operator", "must be Exists when the key is empty");
    added.value = toleration.value();
  } else {
    return FieldError("operator", Quoted(op) + " is not one of Equal, Exists");
  }
  if (toleration.effect().empty()) return absl::OkStatus();
  return ConvertTaintEffect(toleration.effect(), added.effect.emplace());
}

absl::Status ConvertTaintEffect(const std::string& effect, TaintEffect& out) {
  constexpr std::array<absl::string_view, 3> kNames = {"NoSchedule", "PreferNoSchedule",
                                                       "NoExecute"};
  return ConvertName("effect", effect, kNames, out);
}

}  // namespace plimsoll::kube
