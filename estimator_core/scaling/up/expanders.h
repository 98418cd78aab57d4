// The choice between node groups.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "estimator_core/scaling/node_group.h"

namespace plimsoll::scaling {

enum class Expander : uint8_t { kRandom, kMostPods, kLeastWaste, kLeastNodes, kPriority, kPrice };
inline constexpr std::array<absl::string_view, 6> kExpanderNames = {
    "random", "most-pods", "least-waste", "least-nodes", "priority", "price"};

// Reads a list such as "priority,least-waste".
absl::StatusOr<std::vector<Expander>> ParseExpanders(absl::string_view list);

// What growing one group would achieve.
struct Option {
  const NodeGroup* group = nullptr;
  // Positive, both.
  int32_t nodes = 0;
  int64_t pods = 0;
  // The pods' requests, and one node's capacity, in millicores and bytes.
  double cpu = 0;
  double memory = 0;
  double node_cpu = 0;
  double node_memory = 0;

  void Add(const Amounts& footprint, int64_t count);
  // The idle share of the CPU plus that of the memory.
  double Waste() const;
};

// The options that each expander in turn likes best, in their order. Never none of some.
std::vector<Option> BestOf(std::vector<Option> options, absl::Span<const Expander> chain,
                           std::mt19937_64& random);

}  // namespace plimsoll::scaling
