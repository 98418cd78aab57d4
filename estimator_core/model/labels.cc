#include "estimator_core/model/labels.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"

namespace plimsoll {

namespace {

using Label = PackedLabels::Label;

// Three bits leave about one false match in forty for a pod with eight labels.
LabelBits BitsOf(const Label& label) {
  const size_t hash = absl::Hash<Label>()(label);
  return LabelBits{1} << hash % 64 | LabelBits{1} << hash / 64 % 64 |
         LabelBits{1} << hash / 4096 % 64;
}

// Takes the first label off `bytes`.
Label Next(absl::string_view& bytes) {
  const absl::string_view key = bytes.substr(0, bytes.find('\0'));
  const absl::string_view value(&bytes[key.size() + 1]);
  bytes.remove_prefix(key.size() + value.size() + 2);
  return {key, value};
}

}  // namespace

LabelBits BitsRequiredBy(const LabelSelector& selector) {
  LabelBits bits = 0;
  for (const Requirement& each : selector) {
    if (each.op == SelectorOperator::kIn && each.values.size() == 1)
      bits |= BitsOf({each.key, each.values.front()});
  }
  return bits;
}

PackedLabels::PackedLabels(const Labels& labels) : PackedLabels(From(labels)) {}

PackedLabels PackedLabels::Sorted(absl::Span<Label> labels) {
  std::ranges::sort(labels, {}, &Label::first);
  size_t size = 0;
  for (auto& [key, value] : labels) {
    // No valid label has a zero byte.
    key = key.substr(0, key.find('\0'));
    value = value.substr(0, value.find('\0'));
    size += key.size() + value.size() + 2;
  }
  PackedLabels packed;
  packed.bytes_.resize(size);
  char* next = packed.bytes_.data();
  for (const auto& [key, value] : labels) {
    next = std::ranges::copy(key, next).out + 1;
    next = std::ranges::copy(value, next).out + 1;
  }
  return packed;
}

std::optional<absl::string_view> PackedLabels::Find(absl::string_view key) const {
  for (absl::string_view rest = bytes_; !rest.empty();) {
    if (const Label label = Next(rest); label.first == key) return label.second;
  }
  return std::nullopt;
}

void PackedLabels::ForEach(absl::FunctionRef<void(const Label&)> visit) const {
  for (absl::string_view rest = bytes_; !rest.empty();) visit(Next(rest));
}

LabelBits PackedLabels::Bits() const {
  LabelBits bits = 0;
  for (absl::string_view rest = bytes_; !rest.empty();) bits |= BitsOf(Next(rest));
  return bits;
}

Labels PackedLabels::Unpacked() const {
  Labels labels;
  for (absl::string_view rest = bytes_; !rest.empty();)
    labels.emplace_hint(labels.end(), Next(rest));
  return labels;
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
