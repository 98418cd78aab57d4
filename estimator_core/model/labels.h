#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace plimsoll {

using Labels = std::map<std::string, std::string>;

enum class SelectorOperator : uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

struct Requirement {
  std::string key;
  SelectorOperator op = SelectorOperator::kIn;
  std::vector<std::string> values;

  auto operator<=>(const Requirement&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Requirement& requirement) {
    return Hash::combine(std::move(hash), requirement.key, requirement.values);
  }
};

// Matches what meets all its requirements, and so everything if it is empty.
using LabelSelector = std::vector<Requirement>;

// A Bloom filter of labels. Labels can match a selector only if they have all of its bits.
using LabelBits = uint64_t;
LabelBits BitsRequiredBy(const LabelSelector& selector);

// Labels in one allocation, since a StatefulSet's pods all have different ones.
class PackedLabels {
 public:
  using Label = std::pair<absl::string_view, absl::string_view>;

  PackedLabels() = default;
  explicit PackedLabels(const Labels& labels);
  // From any map of strings.
  static PackedLabels From(const auto& labels) {
    absl::InlinedVector<Label, 16> views;
    for (const auto& label : labels) views.emplace_back(label.first, label.second);
    return Sorted(absl::MakeSpan(views));
  }

  std::optional<absl::string_view> Find(absl::string_view key) const;
  // Requires: no kGt or kLt, which only node selectors have.
  bool Match(const LabelSelector& selector) const;

  void ForEach(absl::FunctionRef<void(const Label&)> visit) const;
  LabelBits Bits() const;
  Labels Unpacked() const;

  const std::string& bytes() const { return bytes_; }
  bool operator==(const PackedLabels&) const = default;

 private:
  static PackedLabels Sorted(absl::Span<Label> labels);

  // Each key and value ends with a zero byte.
  std::string bytes_;
};

}  // namespace plimsoll
