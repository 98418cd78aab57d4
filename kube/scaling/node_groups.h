#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/scaling/node_group.h"
#include "estimator_core/scaling/node_taints.h"
#include "estimator_core/scaling/totals.h"
#include "proto/plimsoll/v1/scaling.pb.h"

namespace plimsoll::kube {

using NodeGroups = google::protobuf::RepeatedPtrField<v1::NodeGroup>;

// Errors name the fields as a node-group file does.
absl::Status ConvertNodeGroup(const v1::NodeGroup& group, scaling::NodeGroup& out);
absl::StatusOr<std::vector<scaling::NodeGroup>> ConvertNodeGroups(const NodeGroups& groups);
absl::StatusOr<std::vector<scaling::TotalLimit>> ConvertLimits(const v1::TotalLimits& limits);

// Reads a file for --node-groups, "-" being standard input. Every error names the file.
absl::StatusOr<NodeGroups> LoadNodeGroups(const std::string& path);

absl::StatusOr<internal::TaintKeys> ConvertTaintKeys(const v1::TaintKeys& keys);

}  // namespace plimsoll::kube
