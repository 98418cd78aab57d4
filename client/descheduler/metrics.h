#pragma once

#include <prometheus/histogram.h>

#include "support/daemon/metric_families.h"

namespace plimsoll::descheduler {

struct Metrics {
  Metrics() { AddBuildInfo(registry); }

  prometheus::Registry registry;
  prometheus::Gauge& leader =
      Gauges(registry, "plimsoll_descheduler_leader", "1 while this process is the one that acts")
          .Add({});
  prometheus::Gauge& bindings =
      Gauges(registry, "plimsoll_descheduler_bindings", "Bindings that the last round looked at")
          .Add({});
  prometheus::Counter& rounds =
      Counters(registry, "plimsoll_descheduler_rounds_total", "Rounds that ran to their end")
          .Add({});
  prometheus::Histogram& round_seconds = prometheus::BuildHistogram()
                                             .Name("plimsoll_descheduler_round_duration_seconds")
                                             .Help("Time for a round, with its writes")
                                             .Register(registry)
                                             .Add({}, prometheus::Histogram::BucketBoundaries{
                                                          0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100});
  prometheus::Family<prometheus::Counter>& replicas_taken =
      Counters(registry, "plimsoll_descheduler_replicas_taken_back_total",
               "Replicas taken back from this cluster");
  prometheus::Family<prometheus::Counter>& estimator_errors =
      Counters(registry, "plimsoll_descheduler_estimator_errors_total",
               "Questions that this cluster's estimator did not answer");
  prometheus::Counter& write_errors = Counters(registry, "plimsoll_descheduler_write_errors_total",
                                               "Cuts that could not be written")
                                          .Add({});
  prometheus::Family<prometheus::Counter>& watch_errors =
      Counters(registry, "plimsoll_descheduler_watch_errors_total",
               "Lists and watches of this resource that failed");
};

}  // namespace plimsoll::descheduler
