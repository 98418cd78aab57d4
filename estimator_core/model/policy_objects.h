// The objects that admission consults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "estimator_core/model/kind.h"
#include "estimator_core/model/node_constraints.h"
#include "estimator_core/resources/resource_list.h"

namespace plimsoll {

enum class QuotaScope : uint8_t {
  kTerminating,
  kNotTerminating,
  kBestEffort,
  kNotBestEffort,
  kPriorityClass,
  kCrossNamespacePodAffinity,
  // A scope for another kind of object, which no pod is in.
  kOther,
};

struct QuotaScopeRequirement {
  QuotaScope scope = QuotaScope::kOther;
  // These two matter for kPriorityClass only.
  SelectorOperator op = SelectorOperator::kExists;
  std::vector<std::string> values;

  bool operator==(const QuotaScopeRequirement&) const = default;
};

struct ResourceQuota {
  static constexpr Kind kKind = Kind::kResourceQuota;
  std::string name_space;
  std::string name;
  // The quota covers the pods that meet all of these.
  std::vector<QuotaScopeRequirement> scopes;
  // Both come from the quota's status, which is what admission enforces.
  ResourceList hard;
  ResourceList used;

  bool operator==(const ResourceQuota&) const = default;
};

struct LimitRange {
  static constexpr Kind kKind = Kind::kLimitRange;
  enum class Target : uint8_t { kContainer, kPod, kClaim };
  struct Item {
    Target target = Target::kContainer;
    ResourceList min;
    ResourceList max;
    ResourceList max_ratio;
    ResourceList default_limits;
    ResourceList default_requests;

    bool operator==(const Item&) const = default;
  };

  std::string name_space;
  std::string name;
  std::vector<Item> items;

  bool operator==(const LimitRange&) const = default;
};

struct RuntimeClass {
  static constexpr Kind kKind = Kind::kRuntimeClass;
  std::string name;
  ResourceList overhead;
  Labels node_selector;
  std::vector<Toleration> tolerations;

  bool operator==(const RuntimeClass&) const = default;
};

struct PriorityClass {
  static constexpr Kind kKind = Kind::kPriorityClass;
  std::string name;
  int32_t value = 0;
  bool is_default = false;
  bool preempts = true;

  bool operator==(const PriorityClass&) const = default;
};

struct Namespace {
  static constexpr Kind kKind = Kind::kNamespace;
  std::string name;
  PackedLabels labels;
  bool terminating = false;

  bool operator==(const Namespace&) const = default;
};

}  // namespace plimsoll
