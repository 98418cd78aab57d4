#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "estimator_core/base/should_stop.h"
#include "estimator_core/devices/index.h"
#include "estimator_core/devices/selector.h"

namespace plimsoll::internal {

// A device index, with what calls have worked out on it. Snapshots that have the same slices and
// nodes share one, so a selector is compiled and run once for all of them. Thread-safe.
class DeviceInventory {
 public:
  // By device.
  using Verdicts = std::vector<DeviceSelector::Verdict::Type>;
  // By device: a number for each different value of an attribute, or one of these two.
  using Values = std::vector<int32_t>;
  static constexpr int32_t kAbsent = -1;
  static constexpr int32_t kNotModelled = -2;

  // The snapshot's own, which the first call makes.
  static std::shared_ptr<DeviceInventory> Of(const Snapshot& snapshot, MatchNodes match);

  explicit DeviceInventory(DeviceIndex index) : index_(std::move(index)), cells_(index_.cells()) {}

  const DeviceIndex& index() const { return index_; }
  // The cells under these claims. It costs as much as they differ from the last call's.
  DeviceCells CellsUnder(const Catalog<ResourceClaim>& claims);
  // An expression that cannot be compiled has an error, or is not modelled, on every device. After
  // `should_stop` the result is of no use.
  std::shared_ptr<const Verdicts> VerdictsOf(const std::string& expression, ShouldStop should_stop);
  // `attribute` has its domain.
  std::shared_ptr<const Values> ValuesOf(const std::string& attribute);

 private:
  template <typename T>
  using Memo = absl::flat_hash_map<std::string, std::shared_ptr<const T>>;

  // `work_out` runs without the lock, and returns false if its result must not be kept.
  template <typename T>
  std::shared_ptr<const T> Remembered(Memo<T>& memo, const std::string& key, const auto& work_out);

  const DeviceIndex index_;
  std::mutex mutex_;
  Catalog<ResourceClaim> counted_;
  DeviceCells cells_;
  Memo<Verdicts> verdicts_;
  Memo<Values> values_;
};

// The same for one device, with its message.
DeviceSelector::Verdict VerdictOn(const std::string& expression, const ResourceSlice& slice,
                                  const Device& device);

}  // namespace plimsoll::internal
