// Times plimsoll-descheduler's first round on a real API server, with real estimators.

#include <atomic>
#include <cmath>
#include <csignal>
#include <iostream>
#include <list>
#include <stdexcept>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "test/bench/program.h"
#include "test/harness/karmada.h"

namespace plimsoll::bench {
namespace {

using nlohmann::json;
using test::operator+;

struct Size {
  int bindings = 10'000;
  int short_bindings = 100;
  int clusters = 10;
};

constexpr int kStuckPods = 2;

std::string ClusterName(const Size& size, int index) {
  return absl::StrCat("member", index % size.clusters);
}

// Over three clusters, with the fields that Karmada fills in. The first ones are short in one.
json NthBinding(const Size& size, int index) {
  std::vector<test::Assigned> shares;
  for (int i = 0; i < 3; ++i) {
    const int ready = index < size.short_bindings && i == 0 ? 10 - kStuckPods : 10;
    shares.push_back({ClusterName(size, index + i),
                      10,
                      {{"replicas", 10},
                       {"updatedReplicas", 10},
                       {"readyReplicas", ready},
                       {"availableReplicas", ready},
                       {"generation", 1},
                       {"observedGeneration", 1}}});
  }
  json binding = test::BindingOf(absl::StrCat("app-", index), shares);
  const std::string uid = "6f1c0a52-0d5e-4a3b-9c77-2b1e8d4f5a60";
  binding["metadata"]["finalizers"] = {"karmada.io/binding-controller"};
  binding["metadata"]["labels"] = {{"propagationpolicy.karmada.io/permanent-id", uid},
                                   {"resourcebinding.karmada.io/permanent-id", uid}};
  binding["metadata"]["annotations"].update(
      {{"propagationpolicy.karmada.io/name", "apps"},
       {"propagationpolicy.karmada.io/namespace", "default"}});
  binding["spec"].update(
      json::parse(R"({"conflictResolution": "Abort", "schedulerName": "default-scheduler",
      "replicaRequirements": {"resourceRequest": {"cpu": "500m", "memory": "1Gi"}}})"));
  for (const char* type : {"Scheduled", "FullyApplied"}) {
    binding["status"]["conditions"].push_back({{"type", type},
                                               {"status", "True"},
                                               {"reason", "Success"},
                                               {"message", std::string(50, 'x')},
                                               {"lastTransitionTime", "2026-01-01T00:00:00Z"}});
  }
  return binding;
}

void CreateBindings(test::ControlPlane& api, const Size& size) {
  std::atomic<int> next = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = next++; i < size.bindings; i = next++)
        api.Create(test::kBindings, NthBinding(size, i).dump());
    });
  }
}

void Measure(test::ControlPlane& api, const Size& size, const char* name,
             const test::Arguments& flags, int expected_cuts) {
  const absl::Time start = absl::Now();
  test::RunningDescheduler descheduler(api.Kubeconfig(),
                                       flags + test::Arguments{"--descheduling-interval=1h"});
  test::Eventually([&] { return descheduler.Get("/readyz").status == 200; });
  const absl::Duration synced = absl::Now() - start;
  test::Eventually([&] { return descheduler.Metric("rounds_total") == 1; });

  double taken = 0;
  double errors = 0;
  for (int i = 0; i < size.clusters; ++i) {
    const std::string label = absl::StrCat("{cluster=\"", ClusterName(size, i), "\"}");
    taken += std::fmax(0, descheduler.Metric("replicas_taken_back_total" + label));
    errors += std::fmax(0, descheduler.Metric("estimator_errors_total" + label));
  }
  if (descheduler.Metric("bindings") != size.bindings || errors > 0 ||
      taken != expected_cuts * kStuckPods)
    throw std::runtime_error("the round went wrong:\n" + descheduler.process().Errors());
  std::cout << absl::StrFormat("| %s | %.2f s | %.3f s | %.1f MiB |\n", name,
                               absl::ToDoubleSeconds(synced),
                               descheduler.Metric("round_duration_seconds_sum"),
                               static_cast<double>(descheduler.process().Status("VmHWM")) / 1024);
  descheduler.process().Signal(SIGTERM);
  descheduler.process().Wait();
}

void Run(const Size& size) {
  test::ControlPlane api;
  api.Start();
  test::InstallKarmada(api);
  const test::Certificates tls;
  std::list<test::RunningEstimator> estimators;
  for (int cluster = 0; cluster < size.clusters; ++cluster) {
    std::string objects = test::StuckWorkload("other", 1);
    for (int i = cluster; i < size.short_bindings; i += size.clusters)
      objects += test::StuckWorkload(absl::StrCat("app-", i), kStuckPods);
    const std::string name = ClusterName(size, cluster);
    estimators.emplace_back(
        tls.ServerFlags() +
        test::Arguments{"--cluster-name=" + name, "--snapshot=" + api.dir().Write(name, objects)});
    test::JoinCluster(api, name, estimators.back().port());
  }
  CreateBindings(api, size);

  std::cout << absl::StrFormat(
                   "%d bindings of %d bytes, %d of them short, in %d clusters\n\n", size.bindings,
                   api.Request("GET", absl::StrCat(test::kBindings, "/app-0")).body.size(),
                   size.short_bindings, size.clusters)
            << "| | Start to synced | First round | Peak memory |\n|---|---|---|---|\n";
  const test::Arguments flags = tls.ClientFlags();
  Measure(api, size, "No writes (`--dry-run`)", flags + test::Arguments{"--dry-run"}, 0);
  Measure(api, size, "Writes with no rate limit", flags + test::Arguments{"--kube-api-qps=-1"},
          size.short_bindings);
  for (int i = 0; i < size.short_bindings; ++i)
    api.Patch(absl::StrCat(test::kBindings, "/app-", i), NthBinding(size, i).dump());
  Measure(api, size, "Writes at the default rate", flags, size.short_bindings);
}

int Main(const std::vector<std::string>& arguments) {
  Size size;
  FlagSet flags("./dev bench descheduler",
                "Times a round of the descheduler on a real API server.");
  flags.Add("--bindings", size.bindings, "ResourceBindings");
  flags.Add("--short", size.short_bindings, "Those that are short of replicas");
  flags.Add("--clusters", size.clusters, "Member clusters, each with its own estimator");
  const auto validate = [&](Problems& problems) {
    if (size.clusters < 3 || size.short_bindings < 1 || size.bindings < size.short_bindings)
      problems.emplace_back("needs at least 3 clusters, and from 1 to --bindings short ones");
  };
  return RunBenchmark(flags, arguments, validate, [&] { Run(size); });
}

}  // namespace
}  // namespace plimsoll::bench

int main(int argc, char** argv) { return plimsoll::bench::Main({argv + 1, argv + argc}); }
