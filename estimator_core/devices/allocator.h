#pragma once

#include <cstdint>
#include <vector>

#include "estimator_core/devices/demand.h"

namespace plimsoll::internal {

// Allocates one pod's claims on one node as kube-scheduler does: depth first over requests,
// alternatives and devices, up to the first whole answer.
class DeviceAllocator {
 public:
  // The most devices that it tries for one pod on one node. Once it has given up
  // `kTimesToGiveUp` times, it tries only a hundredth as many.
  static constexpr int64_t kMostSteps = 100'000;
  static constexpr int kTimesToGiveUp = 100;

  struct Node {
    absl::Span<const DeviceId> devices;
    // For its own devices, if it is a copy of a template.
    uint32_t offset = 0;
    bool has_skipped_pool = false;
  };
  struct Result {
    enum class Type : uint8_t {
      kAllocated,
      kNoFit,
      kGaveUp,
      // On these, kube-scheduler gives up on the pod for all nodes.
      kSelectorFails,
      kTooManyDevices,
      kAllBreaksConstraint,
      kAllOfSkippedPool,
    };
    Type type = Type::kNoFit;
    // Where it failed, or the furthest request that it came to.
    size_t request = 0;
    size_t option = 0;
    DeviceId device = 0;

    bool is_error() const { return type > Type::kGaveUp; }
  };
  struct Pick {
    Holding holding;
    // Its position among the demand's claims.
    size_t claim = 0;
    bool is_admin = false;
  };

  DeviceAllocator(const DeviceIndex& index, DeviceCells& cells) : index_(index), cells_(cells) {}

  // Leaves out the claims whose bits are set in `skipped`. On success it books the devices in the
  // cells and appends them to `picks`. Those of admin access are appended but not booked.
  Result Allocate(const DeviceDemand& demand, uint64_t skipped, const Node& node,
                  std::vector<Pick>& picks);

  bool has_given_up() const { return times_given_up_ > 0; }

  // Whether it has ever passed a device over and so lost its counters.
  bool has_lost_counters() const { return has_lost_counters_; }

 private:
  using Option = DeviceDemand::Option;
  // One request's turn in the search. Its devices are in `candidates_`, up to `end`.
  struct Turn {
    size_t request;
    const Option& option;
    size_t end;
    bool may_prune;
  };

  uint32_t OffsetOf(DeviceId id) const {
    return index_[id].reach == DeviceIndex::kOneNode ? node_.offset : 0;
  }
  bool IsOpenTo(const Option& option, size_t claim, DeviceId id) const;
  bool IsSkipped(size_t request) const {
    return (skipped_ >> demand_->requests[request].claim & 1) != 0;
  }
  // Always true, so that the search unwinds.
  bool End(Result::Type type, size_t request, const Option& option, DeviceId device = 0);
  int64_t DevicesFor(size_t request, const Option& option);
  // These are true if the search is over, for better or worse.
  bool HasErrorAtStart();
  bool IsHopeless();
  bool FromRequest(size_t request);
  bool FromOption(size_t request, const Option& option);
  bool FromDevice(const Turn& turn, size_t first, int64_t count);
  bool MeetsConstraints(const Option& option, DeviceId id) const;
  bool TryToPick(const Turn& turn, DeviceId id);
  void Unpick(const Option& option);
  void PassOver(DeviceId id);

  const DeviceIndex& index_;
  DeviceCells& cells_;
  int times_given_up_ = 0;
  bool has_lost_counters_ = false;

  // Of the present search.
  const DeviceDemand* demand_ = nullptr;
  uint64_t skipped_ = 0;
  Node node_;
  std::vector<Pick>* picks_ = nullptr;
  size_t first_pick_ = 0;
  int64_t steps_left_ = 0;
  std::vector<Holding> passed_over_;
  Result result_;
  std::vector<DeviceId> candidates_;
  // For each constraint, the values of the devices that are picked.
  std::vector<std::vector<int32_t>> values_;
};

}  // namespace plimsoll::internal
