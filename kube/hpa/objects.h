#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "estimator_core/base/should_stop.h"
#include "estimator_core/hpa/autoscaler.h"
#include "kube/convert/cluster_objects.h"
#include "kube/files/documents.h"
#include "kube/files/manifests.h"
#include "kube/kinds/counted_workload.h"
#include "proto/k8s/autoscaling.pb.h"

namespace plimsoll::kube {

// HorizontalPodAutoscalers and what they read, from an API server or a file.
struct HpaObjects {
  // Namespace and name.
  using Key = std::pair<std::string, std::string>;
  // Namespace, group, kind and name.
  using TargetKey = std::tuple<std::string, std::string, std::string, std::string>;

  static TargetKey KeyOf(const std::string& name_space, const k8s::ObjectName& target);

  // Takes any object of a dump, and passes over those of no use.
  absl::Status Add(const Manifest& manifest);
  // One that cannot be converted is set aside.
  absl::Status AddAutoscaler(Decode decode);
  // Requires: its kind is in `kinds`, or it is saved. `others` has what it may refer to.
  void AddCustomTarget(const KeptObject& object, ObjectSource& others);
  void AddPod(const k8s::Pod& pod);
  absl::Status AddUsage(k8s::PodMetrics metrics);

  // What Add needs to make this again, apart from the pods and the objects of custom kinds.
  std::vector<Json> ToManifests() const;

  // In the form of autoscaling/v2, and valid.
  std::map<Key, k8s::HorizontalPodAutoscaler> autoscalers;
  // The others, and why.
  std::map<Key, std::pair<k8s::ObjectMeta, std::string>> set_aside;
  std::map<TargetKey, k8s::ScaleTarget> targets;
  // The pods of the targets that are of `kinds`.
  std::map<TargetKey, absl::StatusOr<CountedWorkload>> custom_targets;
  // KEDA's objects that no autoscaler stands for, and a sentence for each that cannot be read.
  std::vector<CountedWorkload> scalers;
  std::map<Key, std::string> unread_scalers;
  // What could not be looked for.
  std::vector<std::string> warnings;
  std::shared_ptr<const KindTable> kinds = KindTable::BuiltIn();
  // A dump's objects of those kinds, for ReadKeptObjects.
  ObjectStore kept;
  // With no usage yet.
  std::map<Key, hpa::ScaledPod> pods;
  std::map<Key, k8s::PodMetrics> usage;
  // By autoscaler, then by metric.
  std::map<Key, std::map<std::string, k8s::MetricReading>> readings;
  // Those in a dump, which does not say what they answer.
  std::vector<k8s::MetricValue> loose_values;
  // When they were read. For a dump, the latest time in it.
  absl::Time time = absl::InfinitePast();
};

}  // namespace plimsoll::kube
