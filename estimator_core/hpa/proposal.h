// What one metric asks for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "estimator_core/hpa/autoscaler.h"

namespace plimsoll::hpa {

using Pods = absl::Span<const ScaledPod* const>;

// Sums over the pods whose samples count.
struct ContainerUse {
  std::string name;
  bool is_sidecar = false;
  Quantity usage;
  // Unset if one of those pods has none.
  std::optional<Quantity> request = Quantity();
};

struct PodsSetAside {
  std::string why;
  int32_t count = 0;
  // The first few.
  std::vector<std::string> names;
};

struct Proposal {
  std::string metric;
  // Unset if the metric fails. The last step then says why.
  std::optional<int32_t> replicas;
  // Usage over its target, before any pod is filled in.
  std::optional<double> ratio;
  std::vector<ContainerUse> containers;
  std::vector<PodsSetAside> set_aside;
  // The arithmetic, in plain words.
  std::vector<std::string> steps;
  // What is likely to surprise the autoscaler's owner.
  std::vector<std::string> traps;
};

// What all metrics of one autoscaler share.
struct Situation {
  const ScaleTarget& target;
  // Those that the target's selector matches.
  Pods pods;
  const Settings& settings;
  double tolerance_down;
  double tolerance_up;
};

// As kube-controller-manager 1.34, with its truncations and floating-point roundings.
Proposal Propose(const Metric& metric, const Situation& situation);

}  // namespace plimsoll::hpa
