#include "kube/convert/node_constraints.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/field_error.h"
#include "kube/convert/request_limits.h"

namespace plimsoll::kube {
namespace {

// `names` is in the order of the enum.
template <typename Enum, size_t kCount>
absl::Status ConvertName(absl::string_view field, const std::string& name,
                         const std::array<absl::string_view, kCount>& names, Enum& out) {
  const auto found = std::ranges::find(names, absl::string_view(name));
  if (found == names.end()) {
    return FieldError(field,
                      absl::StrCat(Quoted(name), " is not one of ", absl::StrJoin(names, ", ")));
  }
  out = static_cast<Enum>(found - names.begin());
  return absl::OkStatus();
}

bool IsLabelValue(absl::string_view text) {
  constexpr size_t kLongest = 63;
  const auto is_alphanumeric = [](char c) { return absl::ascii_isalnum(c); };
  const auto is_inner = [&](char c) {
    return is_alphanumeric(c) || c == '-' || c == '_' || c == '.';
  };
  return text.empty() || (text.size() <= kLongest && is_alphanumeric(text.front()) &&
                          is_alphanumeric(text.back()) && std::ranges::all_of(text, is_inner));
}

bool IsLabelKey(absl::string_view text) {
  constexpr size_t kLongestPrefix = 253;
  if (const size_t slash = text.find('/'); slash != absl::string_view::npos) {
    if (slash == 0 || slash > kLongestPrefix ||
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") != slash) {
      return false;
    }
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && IsLabelValue(text);
}

absl::Status CheckValueCount(const Requirement& requirement) {
  const size_t count = requirement.values.size();
  switch (requirement.op) {
    case SelectorOperator::kIn:
    case SelectorOperator::kNotIn:
      return count > 0 ? absl::OkStatus() : FieldError("values", "In and NotIn need at least one");
    case SelectorOperator::kExists:
    case SelectorOperator::kDoesNotExist:
      return count == 0 ? absl::OkStatus()
                        : FieldError("values", "Exists and DoesNotExist take none");
    case SelectorOperator::kGt:
    case SelectorOperator::kLt:
      break;
  }
  return count == 1 ? absl::OkStatus() : FieldError("values", "Gt and Lt take exactly one");
}

absl::Status ConvertRequirement(const k8s::NodeSelector::Requirement& requirement,
                                Requirement& out) {
  out.key = requirement.key();
  out.values.assign(requirement.values().begin(), requirement.values().end());
  return ConvertOperator(requirement.operator_(), out.op);
}

absl::Status ConvertOnLabel(const k8s::NodeSelector::Requirement& requirement, Requirement& out) {
  PLIMSOLL_RETURN_IF_ERROR(ConvertRequirement(requirement, out));
  if (!IsLabelKey(out.key)) return FieldError("key", Quoted(out.key) + " is not a label key");
  for (const std::string& value : out.values) {
    if (!IsLabelValue(value)) return FieldError("values", Quoted(value) + " is not a label value");
  }
  return CheckValueCount(out);
}

absl::Status ConvertOnName(const k8s::NodeSelector::Requirement& requirement, Requirement& out) {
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

absl::Status ConvertOperator(const std::string& op, SelectorOperator& out) {
  constexpr std::array<absl::string_view, 6> kNames = {"In",           "NotIn", "Exists",
                                                       "DoesNotExist", "Gt",    "Lt"};
  return ConvertName("operator", op, kNames, out);
}

}  // namespace plimsoll::kube
