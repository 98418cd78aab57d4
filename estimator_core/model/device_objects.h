// What the core keeps of the objects of Dynamic Resource Allocation.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "estimator_core/model/kind.h"
#include "estimator_core/model/labels.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/resources/quantity.h"

namespace plimsoll::internal {

// Attributes and capacities have one name each here, however their slice spelt it: bare if its
// domain is the driver's, and otherwise "DOMAIN/NAME".
inline absl::string_view NameWithin(absl::string_view driver, absl::string_view name) {
  const bool is_drivers = name.size() > driver.size() && name[driver.size()] == '/' &&
                          name.substr(0, driver.size()) == driver;
  return is_drivers ? name.substr(driver.size() + 1) : name;
}

// An attribute's value is text: one of these, and then the value. So two are equal exactly when
// a constraint takes them to be. A bool is "true" or "false".
enum class AttributeType : char {
  kInt = 'i',
  kBool = 'b',
  kString = 's',
  kVersion = 'v',
  // A list, or a type that is newer still. No value follows.
  kOther = '?',
};

using NamedQuantities = std::vector<std::pair<std::string, Quantity>>;

struct DeviceCapacity {
  // How a request for a part of it is rounded up.
  struct Policy {
    std::optional<Quantity> by_default;
    // Ascending.
    std::vector<Quantity> valid_values;
    std::optional<Quantity> min;
    std::optional<Quantity> max;
    std::optional<Quantity> step;

    bool operator==(const Policy&) const = default;
  };

  std::string name;
  Quantity value;
  std::optional<Policy> policy;
  // Its slice put the driver's domain before the name. A request must spell it the same way.
  bool has_drivers_domain = false;

  bool operator==(const DeviceCapacity&) const = default;
};

// The part of a device that others of its slice often have too, and then share.
struct DeviceTraits {
  // Those that all devices of the slice have alike.
  PackedLabels attributes;
  // In order of name.
  std::vector<DeviceCapacity> capacity;
  // By "COUNTER-SET/COUNTER".
  NamedQuantities consumes_counters;
  // Only those that keep requests away.
  std::vector<Taint> taints;
  bool allows_multiple_allocations = false;
  bool binds_to_node = false;
  bool has_binding_conditions = false;
  // The nodes that reach it: the one that is named, or else those that match, or else all.
  std::string node_name;
  std::optional<NodeAffinity> node_selector;

  bool operator==(const DeviceTraits&) const = default;
};

struct Device {
  std::string name;
  // Those that are not among its traits.
  PackedLabels attributes;
  // Never null.
  std::shared_ptr<const DeviceTraits> traits;

  // `key` is as NameWithin gives it.
  std::optional<absl::string_view> Attribute(absl::string_view key) const {
    const std::optional<absl::string_view> own = attributes.Find(key);
    return own ? own : traits->attributes.Find(key);
  }
  bool operator==(const Device& other) const {
    return name == other.name && attributes == other.attributes && *traits == *other.traits;
  }
};

struct ResourceSlice {
  static constexpr Kind kKind = Kind::kResourceSlice;
  std::string name;
  std::string driver;
  std::string pool;
  int64_t generation = 0;
  int64_t slices_in_pool = 0;
  // Empty unless the whole slice is one node's.
  std::string node_name;
  std::vector<Device> devices;
  // By "COUNTER-SET/COUNTER".
  NamedQuantities shared_counters;

  bool operator==(const ResourceSlice&) const = default;
};

struct DeviceClass {
  static constexpr Kind kKind = Kind::kDeviceClass;
  std::string name;
  // CEL expressions.
  std::vector<std::string> selectors;
  std::string extended_resource;
  // In Unix seconds.
  int64_t created = 0;

  bool operator==(const DeviceClass&) const = default;
};

struct DeviceRequest {
  struct Alternative {
    // Empty for a request that has `exactly`.
    std::string name;
    std::string device_class;
    std::vector<std::string> selectors;
    // Unset for all that match.
    std::optional<int64_t> count = 1;
    bool admin_access = false;
    std::vector<Toleration> tolerations;
    NamedQuantities capacity;

    auto operator<=>(const Alternative&) const = default;
  };

  std::string name;
  // At least one, in order of preference.
  std::vector<Alternative> alternatives;

  auto operator<=>(const DeviceRequest&) const = default;
};

struct DeviceConstraint {
  // "REQUEST" or "REQUEST/ALTERNATIVE". Empty for all.
  std::vector<std::string> requests;
  // With its domain.
  std::string attribute;
  // The devices' values must all differ, and not all be equal.
  bool is_distinct = false;

  auto operator<=>(const DeviceConstraint&) const = default;
};

// What a claim asks for.
struct DeviceClaim {
  std::vector<DeviceRequest> requests;
  std::vector<DeviceConstraint> constraints;

  auto operator<=>(const DeviceClaim&) const = default;
};

struct ResourceClaimTemplate {
  static constexpr Kind kKind = Kind::kResourceClaimTemplate;
  std::string name_space;
  std::string name;
  DeviceClaim devices;

  bool operator==(const ResourceClaimTemplate&) const = default;
};

struct AllocatedDevice {
  // "DRIVER/POOL".
  std::string pool;
  std::string device;
  // Set if the claim has only a share of the device.
  std::optional<NamedQuantities> share;

  bool operator==(const AllocatedDevice&) const = default;
};

struct ResourceClaim {
  static constexpr Kind kKind = Kind::kResourceClaim;
  std::string name_space;
  std::string name;
  // Empty, like `node_selector`, for an allocated claim that was made for one pod. No other pod
  // will ask for it, and most claims are such.
  DeviceClaim devices;
  bool is_terminating = false;
  bool is_allocated = false;
  // What it asks for could not be read, though it holds its `results`.
  bool is_unreadable = false;
  // Without those of admin access, which take nothing.
  std::vector<AllocatedDevice> results;
  // The nodes on which it can be used. Unset for all.
  std::optional<NodeAffinity> node_selector;
  // The names of the pods that use it, and "" for each other consumer.
  std::vector<std::string> reserved_for;

  bool operator==(const ResourceClaim&) const = default;
};

// An entry of a pod's `resourceClaims`.
struct PodResourceClaim {
  // Of a ResourceClaim that all replicas share, or of the template from which each gets its own.
  // Empty if the sender has left it out.
  std::string name;
  bool is_template = false;

  auto operator<=>(const PodResourceClaim&) const = default;
};

}  // namespace plimsoll::internal
