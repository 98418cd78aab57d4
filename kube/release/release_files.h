#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "kube/files/manifests.h"
#include "kube/files/remark.h"
#include "proto/plimsoll/v1/rollout.pb.h"

namespace plimsoll::internal {

// Adds an object of a release to the request, in place of an earlier one of its name. `home` is the
// namespace for one that names none. False if a rollout has no use for its kind.
absl::StatusOr<bool> AddToRelease(const kube::Manifest& manifest, const std::string& home,
                                  v1::RolloutRequest& request, kube::Remarks& remarks);

}  // namespace plimsoll::internal
