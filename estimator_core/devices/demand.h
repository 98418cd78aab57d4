#pragma once

#include <memory>
#include <string>
#include <vector>

#include "estimator_core/devices/inventory.h"

namespace plimsoll::internal {

// As the API server limits them: the devices of one claim, and the pods that use one.
inline constexpr int64_t kMostDevicesPerClaim = 32;
inline constexpr int64_t kMostUsersOfClaim = 256;

// One of the claims that a pod needs.
struct WantedClaim {
  DeviceClaim devices;
  // "NAMESPACE/NAME" of a claim that all replicas share. Empty if each gets its own.
  std::string shared;
  // Set if it stands in for this extended resource, on the nodes that do not list that.
  std::string extended_resource;

  auto operator<=>(const WantedClaim&) const = default;
};

// What a request makes of a device, whether or not that is in use. Code compares these by their
// order.
enum class DeviceMatch : uint8_t { kNotOfClass, kNotSelected, kTooSmall, kTainted, kError, kYes };

// A pod's claims, with all that can be known of them before any device is allocated.
struct DeviceDemand {
  // An alternative of a request.
  struct Option {
    const DeviceRequest::Alternative* spec = nullptr;
    // By device.
    std::vector<DeviceMatch> matches;
    // The positions in `constraints` of those that apply to it.
    std::vector<size_t> constraints;
  };
  struct Request {
    const DeviceRequest* spec = nullptr;
    // Its position in `claims`.
    size_t claim = 0;
    std::vector<Option> options;
  };
  struct Constraint {
    const DeviceConstraint* spec = nullptr;
    std::shared_ptr<const DeviceInventory::Values> values;
  };

  // `wanted` must outlive it. Requires: the snapshot has each class that is named. After
  // `should_stop` it is of no use.
  DeviceDemand(const std::vector<WantedClaim>& wanted, const Snapshot& snapshot,
               DeviceInventory& inventory, ShouldStop should_stop);

  const std::vector<WantedClaim>* claims;
  // Those of all the claims, in order.
  std::vector<Request> requests;
  std::vector<Constraint> constraints;
  // What could not be judged. Such a device is taken not to match.
  std::vector<std::string> not_modelled;

  // These say whether any device that it matches is so.
  bool spans_nodes = false;
  bool has_shareable = false;
  bool draws_on_counters = false;
  bool has_errors = false;
  // Some alternative asks for all devices, or some claim for more than it may have.
  bool has_all = false;
  bool may_be_too_large = false;
};

// Why the selectors of an option with DeviceMatch::kError fail on the device.
std::string WhySelectorFails(const Snapshot& snapshot, const DeviceRequest::Alternative& option,
                             const DeviceIndex::Entry& device);

}  // namespace plimsoll::internal
