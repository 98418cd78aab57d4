#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "kube/api/json.h"
#include "proto/k8s/core.pb.h"

namespace plimsoll::autoscaler {

// What a new node of a Cluster API group looks like, by the group's annotations and by its
// infrastructure template, which may be null. None unless they give both CPU and memory.
absl::StatusOr<std::optional<k8s::Node>> TemplateNodeOf(const kube::ApiJson& scalable,
                                                        const kube::ApiJson& infrastructure);

}  // namespace plimsoll::autoscaler
