#include "estimator_core/model/labels.h"

#include <algorithm>

namespace plimsoll {

PackedLabels::PackedLabels(const Labels& labels) {
  for (const auto& [key, value] : labels) {
    // Up to the first zero byte, which no valid label has.
    bytes_.append(key.c_str()).push_back('\0');    // NOLINT(readability-redundant-string-cstr)
    bytes_.append(value.c_str()).push_back('\0');  // NOLINT(readability-redundant-string-cstr)
  }
  bytes_.shrink_to_fit();
}

std::optional<absl::string_view> PackedLabels::Find(absl::string_view key) const {
  for (size_t at = 0; at < bytes_.size();) {
    const absl::string_view own_key(&bytes_[at]);
    const absl::string_view value(&bytes_[at + own_key.size() + 1]);
    if (own_key == key) return value;
    at += own_key.size() + value.size() + 2;
  }
  return std::nullopt;
}

bool PackedLabels::Match(const LabelSelector& selector) const {
  return std::ranges::all_of(selector, [&](const Requirement& requirement) {
    const std::optional<absl::string_view> value = Find(requirement.key);
    if (requirement.op == SelectorOperator::kExists) return value.has_value();
    if (requirement.op == SelectorOperator::kDoesNotExist) return !value;
    const bool listed = value && std::find(requirement.values.begin(), requirement.values.end(),
                                           *value) != requirement.values.end();
    return listed == (requirement.op == SelectorOperator::kIn);
  });
}

}  // namespace plimsoll
