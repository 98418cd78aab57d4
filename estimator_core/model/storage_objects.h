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

  bool operator==(const CsiNode&) const = default;
};

}  // namespace plimsoll
