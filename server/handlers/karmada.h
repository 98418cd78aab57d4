#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/estimate/fit/fit.h"
#include "server/handlers/karmada_request.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::server {

// Karmada's three RPCs, each of which answers with one count. For any number of threads.
class KarmadaHandlers {
 public:
  // `clusters` must outlive this.
  KarmadaHandlers(const Clusters& clusters, bool count_assumed_workloads)
      : clusters_(clusters), count_assumed_workloads_(count_assumed_workloads) {}

  // `name_space` stands in for a request's empty one, as Karmada leaves it by default. With the
  // `workload` that the call is about, the answer is the lower of the plain count and its own.
  absl::StatusOr<int32_t> MaxAvailableReplicas(const karmada::MaxAvailableReplicasRequest& request,
                                               ShouldStop should_stop,
                                               const FitWorkload* workload = nullptr,
                                               absl::string_view name_space = "") const;
  absl::StatusOr<int32_t> MaxAvailableComponentSets(
      const karmada::MaxAvailableComponentSetsRequest& request, ShouldStop should_stop,
      absl::string_view name_space = "") const;
  absl::StatusOr<int32_t> GetUnschedulableReplicas(
      const karmada::UnschedulableReplicasRequest& request, absl::Time now) const;

 private:
  template <typename Request>
  absl::StatusOr<int32_t> Count(const Request& request, ShouldStop should_stop,
                                const FitWorkload* workload, absl::string_view name_space) const;

  const Clusters& clusters_;
  bool count_assumed_workloads_;
};

}  // namespace plimsoll::server
