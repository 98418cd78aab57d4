// The one way from a Kubernetes object to the core's, whether a watch or a file supplied it.
#pragma once

#include <google/protobuf/message.h>

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "estimator_core/model/cluster_objects.h"
#include "estimator_core/model/set_aside.h"

namespace plimsoll::kube {

// Fills an empty message from the object's source.
using Decode = absl::FunctionRef<absl::Status(google::protobuf::Message&)>;

absl::StatusOr<ClusterObject> ReadClusterObject(Kind kind, Decode decode);

struct Reading {
  // For an object that is set aside: what could be read of it, if answers are safer with that.
  std::optional<ClusterObject> object;
  std::optional<internal::SetAside> set_aside;
};

// The same, but a stored object that cannot be converted is no error. What no API server would
// hold, as in a node or a pod that a person wrote, still is.
absl::StatusOr<Reading> ReadOrSetAside(Kind kind, Decode decode);

// Of which it reads only the metadata. The result has no `why`.
absl::StatusOr<internal::SetAside> Identify(Kind kind, Decode decode);

// True if ReadClusterObject needs no more of the kind than its metadata.
bool NeedsOnlyMetadata(Kind kind);

// "apps" for "apps/v1", and "" for "v1".
std::string GroupOf(absl::string_view api_version);

}  // namespace plimsoll::kube
