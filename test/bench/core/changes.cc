// What it costs to hold a cluster and to follow its changes. The times include making up the pods.

#include <benchmark/benchmark.h>

#include "test/bench/core/generated_cluster.h"

namespace plimsoll::bench {
namespace {

ClusterSize SizeIn(const benchmark::State& state) {
  return {static_cast<int>(state.range(0)), static_cast<int>(state.range(1))};
}

// Replaces the oldest pod with one of a name and labels never seen before.
class Turnover {
 public:
  explicit Turnover(ClusterSize size) : size_(size) {
    ListInto(state_, size);
    Publish();
  }

  void EraseOldest() {
    const PodPlan pod = PlanPod(oldest_++, size_.nodes);
    state_.Erase(Kind::kPod, pod.name_space, pod.name);
  }
  void AddNewest() { state_.Put(PodFor(PlanPod(oldest_ + size_.pods - 1, size_.nodes))); }
  // Keeps the snapshot, as the server does, so that the next change has to copy.
  void Publish() { current_ = state_.Publish(); }

 private:
  ClusterSize size_;
  ClusterState state_;
  std::shared_ptr<const Snapshot> current_;
  int64_t oldest_ = 0;
};

void FirstList(benchmark::State& state) {
  while (state.KeepRunning()) {
    const double before = HeapMebibytes();
    const Turnover cluster(SizeIn(state));
    state.counters["MiB"] = HeapMebibytes() - before;
  }
}

// One event with a snapshot of its own. A burst of events shares one.
void Event(benchmark::State& state) {
  Turnover cluster(SizeIn(state));
  for (bool erase = true; state.KeepRunning(); erase = !erase) {
    erase ? cluster.EraseOldest() : cluster.AddNewest();
    cluster.Publish();
  }
}

void TwoMillionReplacements(benchmark::State& state) {
  constexpr int kBatches = 20'000;
  constexpr int kBatchSize = 100;
  const double before = HeapMebibytes();
  Turnover cluster(SizeIn(state));
  state.counters["MiB_at_start"] = HeapMebibytes() - before;
  while (state.KeepRunning()) {
    for (int batch = 1; batch <= kBatches; ++batch) {
      for (int i = 0; i < kBatchSize; ++i) {
        cluster.EraseOldest();
        cluster.AddNewest();
      }
      cluster.Publish();
      if (batch == kBatches / 2) state.counters["MiB_halfway"] = HeapMebibytes() - before;
    }
  }
  state.counters["MiB_at_end"] = HeapMebibytes() - before;
}

BENCHMARK(FirstList)
    ->ArgNames({"nodes", "pods"})
    ->Args({5'000, 150'000})
    ->Args({50'000, 1'500'000})
    ->Unit(benchmark::kMillisecond);
BENCHMARK(Event)
    ->ArgNames({"nodes", "pods"})
    ->ArgsProduct({{5'000, 50'000}, {150'000, 1'500'000}})
    ->Iterations(20'000)
    ->Unit(benchmark::kMicrosecond);
BENCHMARK(TwoMillionReplacements)
    ->ArgNames({"nodes", "pods"})
    ->Args({5'000, 150'000})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace plimsoll::bench
