// What the descheduler reads of Karmada's ResourceBindings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "kube/api/json.h"
#include "kube/api/names.h"

namespace plimsoll::descheduler {

inline constexpr const char* kBindingVersion = "work.karmada.io/v1alpha2";

// One cluster's part of a workload, and what that cluster last reported of it.
struct Share {
  std::string cluster;
  int32_t assigned = 0;
  std::optional<int32_t> ready;
  // All its pods, ready or not.
  std::optional<int32_t> pods;
  // Rises when the cluster's copy of the workload changes.
  std::optional<int64_t> generation;
  // Some of its pods are of an older template, so there may be more than are assigned.
  bool is_rolling = false;

  bool IsShort() const { return ready.value_or(0) < assigned; }
};

struct Binding {
  kube::ObjectReference self;
  std::string resource_version;
  kube::ObjectReference workload;
  // Over all clusters, and those still to be assigned.
  int32_t replicas = 0;
  // In the order of spec.clusters.
  std::vector<Share> shares;
};

// Nothing for a binding that is being deleted, is for another kind, or whose replicas Karmada's
// scheduler would not divide anew.
std::optional<Binding> ReadBinding(const kube::ApiJson& object,
                                   absl::Span<const kube::GroupKind> kinds);

// Why a binding of one of `kinds` cannot be acted on, if it is malformed. ReadBinding gives nothing
// for such a one.
absl::Status CheckBinding(const kube::ApiJson& object, absl::Span<const kube::GroupKind> kinds);

}  // namespace plimsoll::descheduler
