#pragma once

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <array>
#include <cstdint>
#include <mutex>

#include "absl/time/time.h"

namespace plimsoll::server {

enum class Rpc : uint8_t {
  kReplicas,
  kComponentSets,
  kUnschedulable,
  kFit,
  kListUnschedulable,
  kExplainHpas,
  kPlanScaleUp,
  kPlanScaleDown,
  kBestOptions,
  kSurvive,
  kRollout,
  kPlanConsolidation,
  kListNodeGroups,
  kProvision,
  kAwaitChange,
  kSurvey,
};
inline constexpr std::array kRpcNames = {"MaxAvailableReplicas",
                                         "MaxAvailableComponentSets",
                                         "GetUnschedulableReplicas",
                                         "Fit",
                                         "ListUnschedulable",
                                         "ExplainHpas",
                                         "PlanScaleUp",
                                         "PlanScaleDown",
                                         "BestOptions",
                                         "Survive",
                                         "Rollout",
                                         "PlanConsolidation",
                                         "ListNodeGroups",
                                         "Provision",
                                         "AwaitChange",
                                         "Survey"};

inline const char* NameOf(Rpc rpc) { return kRpcNames.at(static_cast<size_t>(rpc)); }

// The series of the RPCs, under Karmada's metric names. For any number of threads.
class CallMetrics {
 public:
  // `registry` must outlive this. Every series gets `labels`.
  CallMetrics(prometheus::Registry& registry, const prometheus::Labels& labels);

  void Record(Rpc rpc, bool succeeded, absl::Duration took);

 private:
  struct Series {
    prometheus::Labels labels;
    prometheus::Counter* calls = nullptr;
    // Made at the first call, since a fleet's unused histograms would be most of a scrape.
    prometheus::Histogram* seconds = nullptr;
    std::once_flag has_seconds;
  };

  prometheus::Family<prometheus::Histogram>& seconds_;
  // By RPC, then by whether the call succeeded.
  std::array<std::array<Series, 2>, kRpcNames.size()> series_;
};

}  // namespace plimsoll::server
