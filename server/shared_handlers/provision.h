#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "proto/plimsoll/v1/provisioning.pb.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::internal {

struct HeldRoom;

absl::StatusOr<v1::ProvisionResponse> AnswerProvision(const server::Clusters& clusters,
                                                      const v1::ProvisionRequest& request,
                                                      ShouldStop should_stop);

absl::StatusOr<v1::AwaitChangeResponse> AwaitChange(const server::Clusters& clusters,
                                                    const v1::AwaitChangeRequest& request,
                                                    ShouldStop should_stop);

// For a plan's request.
absl::StatusOr<std::shared_ptr<const HeldRoom>> RoomHeldBy(const Snapshot& snapshot,
                                                           const v1::Holds& holds,
                                                           ShouldStop should_stop);

}  // namespace plimsoll::internal
