#include "server/metrics/call_metrics.h"

namespace plimsoll::server {

CallMetrics::CallMetrics(prometheus::Registry& registry, const prometheus::Labels& labels)
    : seconds_(prometheus::BuildHistogram()
                   .Name("karmada_scheduler_estimator_estimating_algorithm_duration_seconds")
                   .Help("Time spent on a call's answer")
                   .Register(registry)) {
  auto& calls = prometheus::BuildCounter()
                    .Name("karmada_scheduler_estimator_estimating_request_total")
                    .Help("Calls, by method and result")
                    .Register(registry);
  for (size_t rpc = 0; rpc < series_.size(); ++rpc) {
    for (const bool succeeded : {false, true}) {
      Series& series = series_[rpc][succeeded ? 1 : 0];
      series.labels = labels;
      series.labels.insert({{"result", succeeded ? "success" : "error"}, {"type", kRpcNames[rpc]}});
      series.calls = &calls.Add(series.labels);
    }
  }
}

void CallMetrics::Record(Rpc rpc, bool succeeded, absl::Duration took) {
  Series& series = series_[static_cast<size_t>(rpc)][succeeded ? 1 : 0];
  std::call_once(series.has_seconds, [&] {
    // Karmada's ten, from 1 ms to 512 ms, after finer ones.
    const prometheus::Histogram::BucketBoundaries buckets = {
        0.00001, 0.000025, 0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.002,
        0.004,   0.008,    0.016,   0.032,  0.064,   0.128,  0.256, 0.512};
    series.labels["step"] = "Total";
    series.seconds = &seconds_.Add(series.labels, buckets);
  });
  series.calls->Increment();
  series.seconds->Observe(absl::ToDoubleSeconds(took));
}

}  // namespace plimsoll::server
