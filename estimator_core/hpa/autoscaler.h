// A HorizontalPodAutoscaler, and all that its controller looks at.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/model/pod_shape.h"

namespace plimsoll::internal {

// One replica of a target of a custom kind, which may be several pods.
struct ScaledReplica {
  // Empty if it is just the target's `pod`.
  std::vector<FitWorkload> pods;
  // How many of them the target's selector matches. Positive.
  int64_t selected = 1;
  // The target does not say how many it has, so its pods do.
  bool has_no_count = false;
};

}  // namespace plimsoll::internal

namespace plimsoll::hpa {

// What metrics.k8s.io says of one pod.
struct PodUsage {
  struct OfContainer {
    std::string name;
    ResourceList usage;
  };
  absl::Time time;
  absl::Duration window;
  std::vector<OfContainer> containers;
};

struct ScaledPod {
  // kGone: only its usage is left.
  enum class Phase : uint8_t { kOther, kPending, kRunning, kSucceeded, kFailed, kGone };
  struct Readiness {
    // Unset for "Unknown".
    std::optional<bool> is_ready;
    absl::Time since;
  };

  std::string name;
  PackedLabels labels;
  Phase phase = Phase::kOther;
  bool is_bound = false;
  bool is_terminating = false;
  std::optional<absl::Time> started;
  std::optional<Readiness> readiness;
  PodResources resources;
  std::optional<PodUsage> usage;
};

struct Metric {
  enum class Source : uint8_t { kResource, kContainerResource, kPods, kObject, kExternal };
  enum class Target : uint8_t { kUtilization, kAverageValue, kValue };
  struct Value {
    // The pod, for a Pods metric.
    std::string name;
    Quantity amount;
  };

  Source source = Source::kResource;
  // Such as "cpu of container app". Saved snapshots name a reading by it, so it must not change.
  std::string description;
  std::string resource;
  std::string container;
  Target target = Target::kUtilization;
  // Positive. A percentage for kUtilization.
  Quantity goal;
  // What the metrics API gave, or why the metric cannot be used. A resource's values are in the
  // pods.
  absl::StatusOr<std::vector<Value>> values = std::vector<Value>();
};

// `behavior` for one direction.
struct ScalingRules {
  enum class Select : uint8_t { kMax, kMin, kDisabled };
  struct Policy {
    bool is_percent = false;
    int32_t value = 0;
  };

  // Empty for Kubernetes' defaults.
  std::vector<Policy> policies;
  Select select = Select::kMax;
  std::optional<absl::Duration> window;
  std::optional<double> tolerance;
};

struct Behavior {
  ScalingRules up;
  ScalingRules down;
};

struct ScaleTarget {
  int32_t replicas = 0;
  int32_t status_replicas = 0;
  // Not empty.
  LabelSelector selector;
  absl::StatusOr<PodTemplate> pod;
  internal::ScaledReplica replica;
};

struct Autoscaler {
  std::string name_space;
  std::string name;
  // Such as "Deployment/web".
  std::string target_name;
  absl::StatusOr<ScaleTarget> target;
  // From its own status, for when the target cannot be read.
  int32_t last_seen_replicas = 0;
  int32_t min_replicas = 1;
  int32_t max_replicas = 1;
  // Empty only where it stands for one of KEDA's objects, whose triggers are not read.
  std::vector<Metric> metrics;
  std::optional<Behavior> behavior;
  // Its condition ScaledToZero: the controller, and not a person, took the target to 0 replicas.
  bool scaled_to_zero = false;
};

// kube-controller-manager's --horizontal-pod-autoscaler-* flags, and the moment of the decision.
struct Settings {
  double tolerance = 0.1;
  absl::Duration cpu_initialization_period = absl::Minutes(5);
  absl::Duration initial_readiness_delay = absl::Seconds(30);
  absl::Duration downscale_stabilization = absl::Minutes(5);
  absl::Time now;
  // Multiplies every usage and metric value.
  double load = 1;
};

}  // namespace plimsoll::hpa
