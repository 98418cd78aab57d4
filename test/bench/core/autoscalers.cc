// The calculation for 1,000 autoscalers, from what has been read to the reply.

#include <benchmark/benchmark.h>

#include "absl/strings/str_cat.h"
#include "server/shared_handlers/hpa.h"
#include "test/bench/core/generated_cluster.h"

namespace plimsoll::bench {
namespace {

constexpr int kAutoscalers = 1000;
constexpr ClusterSize kSize;
const absl::Time kNow = absl::FromUnixSeconds(1'800'000'000);

hpa::ScaledPod ScaledPodFor(int64_t number) {
  const Pod pod = PodFor(PlanPod(number, kSize.nodes));
  ResourceList usage;
  for (const auto& [resource, request] : pod.requests)
    usage[resource] = Quantity::FromMillis(
        request.millis() * (20 + number / kPodsPerWorkload % 90 + number % 7) / 100);
  return {.name = pod.name,
          .labels = pod.profile.labels,
          .phase = hpa::ScaledPod::Phase::kRunning,
          .is_bound = true,
          .started = kNow - absl::Hours(1),
          .readiness = {{true, kNow - absl::Hours(1)}},
          .resources = {.containers = {{"app", pod.requests}}},
          .usage = {{kNow, absl::Seconds(15), {{"app", usage}}}}};
}

// Its template has the anti-affinity of its pods. One in four spreads over zones, and one in twenty
// over hosts too, which is counted pod by pod. Each may double, on CPU or memory.
hpa::Autoscaler AutoscalerFor(int workload) {
  const PodPlan plan = PlanPod(int64_t{workload} * kPodsPerWorkload, kSize.nodes);
  const Pod pod = PodFor(plan);
  const LabelSelector selector = {{kAppLabel, SelectorOperator::kIn, {plan.app}}};
  PodTemplate next{.resources = {.containers = {{"app", pod.requests}}},
                   .labels = {{kAppLabel, plan.app}},
                   .anti_affinity = pod.profile.anti_affinity};
  if (workload % 4 == 3) next.spread.push_back({selector, kZoneLabel});
  if (workload % 20 == 3) next.spread.push_back({selector, kHostLabel});
  if (!plan.claim.empty()) next.reusable_claim_prefixes = {absl::StrCat("data-", plan.app, "-")};
  return {.name_space = plan.name_space,
          .name = plan.app,
          .target_name = "Deployment/" + plan.app,
          .target = hpa::ScaleTarget{kPodsPerWorkload, kPodsPerWorkload, selector, next},
          .max_replicas = 2 * kPodsPerWorkload,
          .metrics = {
              {.description = "cpu", .resource = "cpu", .goal = Quantity::FromUnits(60)},
              {.description = "memory", .resource = "memory", .goal = Quantity::FromUnits(80)}}};
}

void Autoscalers(benchmark::State& state) {
  const std::shared_ptr<const Snapshot> snapshot = SnapshotWith(state.range(0));
  hpa::Inputs inputs;
  for (int workload = 0; workload < kAutoscalers; ++workload)
    inputs.autoscalers.push_back(AutoscalerFor(workload));
  for (int pod = 0; pod < kSize.pods; ++pod)
    inputs.pods[NamespaceName(pod / kPodsPerWorkload)].push_back(ScaledPodFor(pod));
  while (state.KeepRunning()) {
    const v1::ExplainHpasResponse response = server::ResponseFor(
        internal::ReportOnHpas(*snapshot, inputs, "", {.now = kNow}, [] { return false; }).value());
    if (response.items(kAutoscalers - 1).reason() != "ValidMetricFound")
      state.SkipWithError("a metric failed");
    state.counters["reply_bytes"] = static_cast<double>(response.ByteSizeLong());
    state.counters["pods_needed"] = static_cast<double>(response.together().pods_needed());
    state.counters["pods_without_node"] =
        static_cast<double>(response.together().pods_without_node());
  }
}

BENCHMARK(Autoscalers)->ArgName("nodes")->Arg(kSize.nodes)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace plimsoll::bench
