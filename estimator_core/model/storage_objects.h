#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "estimator_core/model/kind.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/resources/quantity.h"

namespace plimsoll {

// Who may mount a volume at one time.
enum class Sharing : uint8_t { kManyNodes, kOneNode, kOnePod };

namespace internal {

// What a claim asks of a volume, or a volume offers, apart from its class and size.
struct VolumeModes {
  // A bit for each access mode.
  uint8_t access = 0;
  bool is_block = false;

  bool operator==(const VolumeModes&) const = default;
};

// A volume that no claim is bound to.
struct AvailableVolume {
  std::string storage_class;
  Quantity capacity;
  // No access mode is set if the snapshot was saved without these details.
  VolumeModes modes;
  PackedLabels labels;
  // "NAMESPACE/NAME" of the only claim that may have it, or "".
  std::string reserved_for;

  bool operator==(const AvailableVolume&) const = default;
};

// A volume that is attached to a node, whether or not a pod there uses it.
struct VolumeAttachment {
  static constexpr Kind kKind = Kind::kVolumeAttachment;

  std::string name;
  std::string driver;
  std::string volume;
  std::string node;

  bool operator==(const VolumeAttachment&) const = default;
};

}  // namespace internal

// A PersistentVolumeClaim, or a template of one.
struct Claim {
  static constexpr Kind kKind = Kind::kPersistentVolumeClaim;
  std::string name_space;
  std::string name;
  // Unset for the default class, and empty for none.
  std::optional<std::string> storage_class;
  Sharing sharing = Sharing::kManyNodes;
  Quantity size;
  // The volume that it names, and whether the two are bound yet.
  std::string volume;
  bool bound = false;
  // The node that its volume is being made for.
  std::string selected_node;
  // Being deleted, or its volume is lost.
  bool unusable = false;
  internal::VolumeModes modes;
  // The labels that an existing volume must have.
  LabelSelector selector;

  bool operator==(const Claim&) const = default;
};

struct PersistentVolume {
  static constexpr Kind kKind = Kind::kPersistentVolume;
  std::string name;
  std::optional<NodeAffinity> node_affinity;
  // Its zone and region labels. A value may be several, joined by "__".
  Labels zones;
  // Its CSI driver, if it has one, and a name that is unique within that.
  std::string driver;
  std::string handle;
  // "NAMESPACE/NAME", if it has a node affinity and says that it is bound.
  std::string claim;
  // It is a disk of an in-tree plugin, from which `driver` has taken over.
  bool is_in_tree = false;
  std::optional<internal::AvailableVolume> available;

  bool operator==(const PersistentVolume&) const = default;
};

struct StorageClass {
  static constexpr Kind kKind = Kind::kStorageClass;
  std::string name;
  // Empty if its volumes are made by hand.
  std::string provisioner;
  bool waits_for_pod = false;
  std::optional<NodeAffinity> allowed_topologies;
  bool is_default = false;
  // In Unix seconds. Of several defaults, the newest applies.
  int64_t created = 0;

  bool operator==(const StorageClass&) const = default;
};

struct CsiDriver {
  static constexpr Kind kKind = Kind::kCsiDriver;
  std::string name;
  // kube-scheduler then checks that a node's storage has room for a new volume.
  bool reports_capacity = false;

  bool operator==(const CsiDriver&) const = default;
};

struct CsiNode {
  static constexpr Kind kKind = Kind::kCsiNode;
  std::string name;
  // How many volumes each driver can attach, for the drivers that have a limit.
  std::map<std::string, int32_t> attach_limits;
  // The drivers that have taken over from an in-tree plugin on this node.
  std::vector<std::string> migrated_drivers;

  bool operator==(const CsiNode&) const = default;
};

}  // namespace plimsoll
