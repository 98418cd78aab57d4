#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "estimator_core/snapshot/snapshot.h"
#include "kube/api/kubeconfig.h"

namespace plimsoll::kube {

// Lists `kinds` once. Someone is waiting, so it gives up at the first failure, except that it asks
// a busy server again a few times.
absl::StatusOr<std::shared_ptr<const Snapshot>> FetchSnapshot(Connection connection,
                                                              absl::Span<const Kind> kinds);

}  // namespace plimsoll::kube
