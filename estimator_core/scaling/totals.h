// Limits on the whole cluster's size.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "estimator_core/model/reason.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::scaling {

inline constexpr std::array<absl::string_view, 5> kGpuResources = {
    "nvidia.com/gpu", "amd.com/gpu", "gpu.intel.com/xe", "habana.ai/gaudi",
    "microsoft.com/directx"};

bool HasGpus(const Amounts& amounts);

// Of the nodes' capacity.
struct TotalLimit {
  // Memory is in GiB.
  enum class Of : uint8_t { kNodes, kCores, kMemory, kGpus };
  Of of = Of::kNodes;
  int64_t min = 0;
  int64_t max = kMaxAmount;
  // A resource's name, or the value of a provider's GPU label.
  std::string gpu_type;
};

// Follows the cluster's totals through a plan.
class Totals {
 public:
  Totals(const Snapshot& snapshot, const std::vector<TotalLimit>& limits);

  void Count(const StoredNode& node, int64_t change);

  // How many more such nodes the limits allow, and which allows no more than that.
  std::pair<int32_t, const Reason*> RoomFor(const StoredNode& node) const;
  // For each limit, the share of what is left of it that one such node takes.
  std::vector<double> SharesOf(const StoredNode& node) const;
  // The minimum that the cluster would fall below, if any.
  const Reason* Needs(const StoredNode& node) const;

 private:
  struct Total {
    TotalLimit limit;
    // In the units of `Amounts`.
    absl::int128 min;
    absl::int128 max;
    absl::int128 sum = 0;
    Reason at_min;
    Reason at_max;
  };
  std::vector<Total> totals_;
};

}  // namespace plimsoll::scaling

namespace plimsoll::internal {

// Adds a name if there is a limit on GPUs, which leaves out the devices that the cluster has.
void NoteDevicesOutsideTotals(const Snapshot& snapshot,
                              const std::vector<scaling::TotalLimit>& limits,
                              std::vector<std::string>& not_modelled);

}  // namespace plimsoll::internal
