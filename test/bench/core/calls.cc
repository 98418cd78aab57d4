// What a call costs without gRPC, from the request's bytes to the answer.

#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include "estimator_core/packing/count_per_node.h"
#include "server/handlers/karmada.h"
#include "server/shared_handlers/fit.h"
#include "test/bench/core/generated_cluster.h"
#include "test/bench/requests.h"

namespace plimsoll::bench {
namespace {

using Replicas = karmada::MaxAvailableReplicasRequest;
using Sets = karmada::MaxAvailableComponentSetsRequest;

absl::Status Answer(const server::Clusters& clusters, const Replicas& request) {
  return server::KarmadaHandlers(clusters, true).MaxAvailableReplicas(request, kNever).status();
}
absl::Status Answer(const server::Clusters& clusters, const Sets& request) {
  return server::KarmadaHandlers(clusters, true)
      .MaxAvailableComponentSets(request, kNever)
      .status();
}
absl::Status Answer(const server::Clusters& clusters, const v1::FitRequest& request) {
  return server::Fit(clusters, request, kNever).status();
}

template <typename Request, std::string (*kMake)(int)>
void Call(benchmark::State& state) {
  server::Clusters clusters;
  clusters.Publish(kClusterName, SnapshotWith(state.range(0)));
  std::vector<std::string> requests(256);
  for (size_t i = 0; i < requests.size(); ++i) requests[i] = kMake(static_cast<int>(i));
  size_t next = 0;
  while (state.KeepRunning()) {
    Request request;
    if (!request.ParseFromString(requests[next++ % requests.size()]) ||
        !Answer(clusters, request).ok()) {
      state.SkipWithError("the call failed");
    }
  }
}

// The count for each node, and nothing around it.
void CountOnEachNode(benchmark::State& state) {
  const std::shared_ptr<const Snapshot> snapshot = SnapshotWith(state.range(0));
  const auto free = [&](absl::string_view name) {
    return snapshot->resources.at(name).free->data();
  };
  const NodeSet nodes = snapshot->nodes->All();
  for (int64_t call = 0; state.KeepRunning(); ++call) {
    benchmark::DoNotOptimize(CountPerNode({{free(kCpu), 2000 + call % 100},
                                           {free(kMemory), (int64_t{4} << 30) + call},
                                           {free(kPods), 1}},
                                          nodes, nullptr));
  }
}

// Runs with the code for a processor that has no vector unit.
template <void (*kBenchmark)(benchmark::State&)>
void Scalar(benchmark::State& state) {
  hwy::DisableTargets(~(HWY_SCALAR | HWY_EMU128));
  kBenchmark(state);
  hwy::DisableTargets(0);
}

void AtBothSizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("nodes")->Arg(5'000)->Arg(50'000)->Unit(benchmark::kMicrosecond);
}

void Plain(benchmark::State& state) { Call<Replicas, PlainRequest>(state); }
void Assumed(benchmark::State& state) { Call<Replicas, AssumedRequest>(state); }

BENCHMARK(CountOnEachNode)->Name("CountPerNode/vector")->Apply(AtBothSizes);
BENCHMARK(Scalar<CountOnEachNode>)->Name("CountPerNode/scalar")->Apply(AtBothSizes);
BENCHMARK(Plain)->Name("Replicas/vector")->Apply(AtBothSizes);
BENCHMARK(Scalar<Plain>)->Name("Replicas/scalar")->Apply(AtBothSizes);
BENCHMARK(Assumed)->Name("Assumed/vector")->Apply(AtBothSizes);
BENCHMARK(Scalar<Assumed>)->Name("Assumed/scalar")->Apply(AtBothSizes);
BENCHMARK(Call<Replicas, AffinityRequest>)->Name("Affinity")->Apply(AtBothSizes);
BENCHMARK(Call<Sets, SetsRequest>)->Name("Sets")->Apply(AtBothSizes);
BENCHMARK(Call<Sets, RandomSetsRequest>)->Name("RandomSets")->Apply(AtBothSizes);
BENCHMARK(Call<v1::FitRequest, FitRequest>)->Name("Fit")->Apply(AtBothSizes);
BENCHMARK(Call<v1::FitRequest, TwoSpreadsRequest>)->Name("FitTwoSpreads")->Apply(AtBothSizes);

}  // namespace
}  // namespace plimsoll::bench
