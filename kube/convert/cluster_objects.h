// The one way from a Kubernetes object to the core's, whether a watch or a file supplied it.
#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "estimator_core/model/cluster_objects.h"

namespace plimsoll::kube {

// Fills an empty message from the object's source.
using Decode = absl::FunctionRef<absl::Status(google::protobuf::Message&)>;

absl::StatusOr<ClusterObject> ReadClusterObject(Kind kind, Decode decode);

// True if ReadClusterObject needs no more of the kind than its metadata.
bool NeedsOnlyMetadata(Kind kind);

// "apps" for "apps/v1", and "" for "v1".
std::string GroupOf(absl::string_view api_version);

}  // namespace plimsoll::kube
