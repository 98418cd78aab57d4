// One writer and several readers, as in the estimator. `./dev sanitize` runs this under
// ThreadSanitizer.

#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/scaling/down/scale_down.h"
#include "estimator_core/snapshot/cluster_state.h"
#include "server/shared_handlers/clusters.h"
#include "test/harness/builders.h"

namespace plimsoll::test {
namespace {

constexpr int kNodes = 150;
constexpr int kPods = 300;

// Whatever the writer does, each snapshot has the same number of nodes and of pods.
class Writer {
 public:
  Writer() {
    for (int node = 0; node < kNodes; ++node) PutNode(node);
    for (int pod = 0; pod < kPods; ++pod) PutPod(pod);
  }

  std::shared_ptr<const Snapshot> Next() {
    for (int change = 0; change < 5; ++change) {
      const int pod = static_cast<int>(random_() % kPods);
      state_.Erase(Kind::kPod, "default", absl::StrCat("pod-", pod));
      PutPod(pod);
    }
    PutNode(static_cast<int>(random_() % kNodes));
    return state_.Publish();
  }

 private:
  void PutNode(int node) {
    const std::string name = absl::StrCat("node-", node);
    state_.Put(NodeWith(name, "cpu=100",
                        {{"kubernetes.io/hostname", name}, {"zone", absl::StrCat(random_() % 9)}}));
  }
  void PutPod(int pod) {
    state_.Put(PodOn(absl::StrCat("node-", random_() % kNodes), absl::StrCat("pod-", pod),
                     absl::StrCat("cpu=1 memory=", random_() % 50)));
  }

  std::mt19937 random_{1};
  ClusterState state_;
};

void ExpectWhole(const Snapshot& snapshot) {
  constexpr int kFreeCpus = kNodes * 100 - kPods;
  EXPECT_EQ(Replicas(snapshot, "cpu=1"), kFreeCpus);
  const auto never = [] { return false; };
  FitQuestion fit{.workloads = {{.name_space = "default"}}};
  fit.workloads[0].pod.resources.containers.push_back({.requests = Resources("cpu=1")});
  EXPECT_EQ(Fit(snapshot, fit, never).value().sets, kFreeCpus);
  const scaling::ScaleDownQuestion question{
      .groups = {{.name = "all", .max_size = kNodes, .node_selector = LabelSelector()}}};
  const scaling::ScaleDownPlan plan = scaling::PlanScaleDown(snapshot, question, never).value();
  EXPECT_EQ(plan.removals.size() + plan.kept.size(), kNodes);
}

TEST(Publishing, ReadersSeeOnlyWholeSnapshotsWhileTheWriterGoesOn) {
  server::Clusters clusters;
  const auto contact = std::make_shared<kube::Contact>(absl::Hours(1), 1);
  Writer writer;
  clusters.SetContact("a", contact);
  clusters.Publish("a", writer.Next());
  std::atomic<int> reads = 0;
  std::vector<std::jthread> readers(3);
  for (std::jthread& reader : readers) {
    reader = std::jthread([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++reads) ExpectWhole(*clusters.PinFresh("a").value());
    });
  }
  for (int snapshots = 0; snapshots < 300 || reads < 100; ++snapshots) {
    clusters.Publish("a", writer.Next());
    contact->Note(0);
  }
}

}  // namespace
}  // namespace plimsoll::test
