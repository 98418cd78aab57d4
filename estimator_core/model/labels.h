#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace plimsoll {

using Labels = std::map<std::string, std::string>;

enum class SelectorOperator : uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

struct Requirement {
  std::string key;
  SelectorOperator op = SelectorOperator::kIn;
  std::vector<std::string> values;

  auto operator<=>(const Requirement&) const = default;
};

// Matches what meets all its requirements, and so everything if it is empty.
using LabelSelector = std::vector<Requirement>;

// Labels in one allocation, since a StatefulSet's pods all have different ones.
class PackedLabels {
 public:
  PackedLabels() = default;
  explicit PackedLabels(const Labels& labels);

  std::optional<absl::string_view> Find(absl::string_view key) const;
  // Requires: no kGt or kLt, which only node selectors have.
  bool Match(const LabelSelector& selector) const;

  const std::string& bytes() const { return bytes_; }
  bool operator==(const PackedLabels&) const = default;

 private:
  // Each key and value ends with a zero byte.
  std::string bytes_;
};

}  // namespace plimsoll
