#include "server/rpc/call_metrics.h"

#include <utility>

namespace plimsoll::server {

CallMetrics::CallMetrics(prometheus::Registry& registry, std::string method)
    : method_(std::move(method)),
      success_(Register(registry, "success")),
      error_(Register(registry, "error")) {}

void CallMetrics::Record(bool succeeded, absl::Duration took) const {
  const Series& series = succeeded ? success_ : error_;
  series.calls.Increment();
  series.seconds.Observe(absl::ToDoubleSeconds(took));
}

CallMetrics::Series CallMetrics::Register(prometheus::Registry& registry,
                                          const std::string& result) const {
  // Karmada's ten, from 1 ms to 512 ms, after finer ones.
  const prometheus::Histogram::BucketBoundaries buckets = {
      0.00001, 0.000025, 0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.002,
      0.004,   0.008,    0.016,   0.032,  0.064,   0.128,  0.256, 0.512};
  return {prometheus::BuildCounter()
              .Name("karmada_scheduler_estimator_estimating_request_total")
              .Help("Calls, by method and result")
              .Register(registry)
              .Add({{"result", result}, {"type", method_}}),
          prometheus::BuildHistogram()
              .Name("karmada_scheduler_estimator_estimating_algorithm_duration_seconds")
              .Help("Time spent on a call's answer")
              .Register(registry)
              .Add({{"result", result}, {"step", "Total"}, {"type", method_}}, buckets)};
}

}  // namespace plimsoll::server
