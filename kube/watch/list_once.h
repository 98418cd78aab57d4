#pragma once

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "kube/api/kubeconfig.h"
#include "kube/watch/kind_collection.h"

namespace plimsoll::kube {

// Lists `kinds` into `sink`, and watches nothing. Someone is waiting, so it gives up at the first
// failure, except that it asks a busy server again a few times.
absl::Status ListOnce(Connection connection, absl::Span<const Kind> kinds, ObjectSink& sink,
                      const Scope& scope = {});

}  // namespace plimsoll::kube
