#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "kube/api/json.h"
#include "proto/k8s/core.pb.h"
#include "proto/k8s/resource.pb.h"

namespace plimsoll::autoscaler {

// What a new node of a Cluster API group looks like, by the group's annotations and by its
// infrastructure template, which may be null. None unless they give both CPU and memory.
absl::StatusOr<std::optional<k8s::Node>> TemplateNodeOf(const kube::ApiJson& scalable,
                                                        const kube::ApiJson& infrastructure);

// The GPUs that its annotations say a DRA driver publishes for a new node, if any.
std::optional<k8s::ResourceSlice> TemplateSliceOf(const kube::ApiJson& scalable);

}  // namespace plimsoll::autoscaler
