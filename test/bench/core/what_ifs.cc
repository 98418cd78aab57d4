// The what-if questions, from a request to its reply.

#include <benchmark/benchmark.h>

#include <functional>

#include "absl/strings/str_cat.h"
#include "kube/release/deployed.h"
#include "server/shared_handlers/fit.h"
#include "server/shared_handlers/what_if.h"
#include "test/bench/core/generated_cluster.h"

namespace plimsoll::bench {
namespace {

// Each call is asked of a new snapshot. One call comes before the clock starts, as a running
// estimator has had: it works out every node's attached volumes, which later ones only bring up to
// date.
void AskAfterEvents(benchmark::State& state, ControlledCluster& cluster, server::Clusters& clusters,
                    const std::function<void()>& ask) {
  do {
    clusters.Publish("bench", cluster.AfterEvent());
    ask();
  } while (state.KeepRunning());
}

void SetRequests(const std::string& cpu, const std::string& memory, v1::Workload& workload) {
  k8s::Container& container = *workload.mutable_pod_template()->mutable_spec()->add_containers();
  container.set_name("app");
  auto& requests = *container.mutable_resources()->mutable_requests();
  requests["cpu"].set_string(cpu);
  requests["memory"].set_string(memory);
}

// One workload in `state.range(0)` has a lower priority than the new pods.
void FitWithPreemption(benchmark::State& state) {
  ControlledCluster cluster(ClusterSize().nodes, static_cast<int>(state.range(0)));
  server::Clusters clusters;
  v1::FitRequest request;
  request.set_preempt(true);
  SetRequests("2", "4Gi", *request.add_workloads());
  v1::FitResponse answer;
  AskAfterEvents(state, cluster, clusters,
                 [&] { answer = server::Fit(clusters, request, kNever).value(); });
  if (answer.victims().pods() == 0) state.SkipWithError("there are no victims");
  state.counters["replicas"] = answer.replicas();
  state.counters["without"] = answer.without_preemption();
  state.counters["victims"] = answer.victims().pods();
  state.counters["replaced"] = answer.victims().replaced();
  state.counters["exact"] = answer.exact() ? 1 : 0;
}

void AskSurvive(benchmark::State& state, v1::SurviveRequest request) {
  ControlledCluster cluster(ClusterSize().nodes, /*low_one_in=*/7);
  server::Clusters clusters;
  request.set_how(static_cast<v1::SurviveRequest::How>(state.range(0)));
  state.SetLabel(v1::SurviveRequest::How_Name(request.how()));
  v1::SurviveResponse answer;
  AskAfterEvents(state, cluster, clusters, [&] {
    answer = internal::AnswerSurvive(clusters, request, absl::UnixEpoch(), kNever).value();
  });
  for (const auto& loss : answer.losses()) {
    state.counters["displaced"] += loss.displaced_pods();
    state.counters["stranded"] += loss.stranded_pods();
    state.counters["exact"] += loss.exact() ? 1 : 0;
  }
}

void LoseZone(benchmark::State& state) {
  v1::SurviveRequest request;
  request.add_lose(absl::StrCat(kZoneLabel, "=", ZoneName(0)));
  AskSurvive(state, request);
}

void LoseEachNode(benchmark::State& state) {
  v1::SurviveRequest request;
  request.set_each(kHostLabel);
  AskSurvive(state, request);
}

// The first workloads of the cluster, each with a new image and a tenth more CPU.
void AddRelease(int workloads, v1::RolloutRequest& request, internal::Deployed& deployed) {
  for (int i = 0; i < workloads; ++i) {
    const PodPlan pod = PlanPod(int64_t{i} * kPodsPerWorkload, ClusterSize().nodes);
    v1::ReleasedWorkload& released = *request.add_workloads();
    released.set_kind(pod.claim.empty() ? "Deployment" : "StatefulSet");
    released.set_template_json(
        absl::StrCat(R"({"spec": {"containers": [{"name": "app", "image": "example.com/)", pod.app,
                     R"(:2"}]}})"));
    deployed.controllers[{released.kind(), pod.name_space, pod.app}] = {
        .replicas = kPodsPerWorkload, .is_whole = true};

    v1::Workload& workload = *released.mutable_workload();
    workload.set_namespace_(pod.name_space);
    workload.set_name(pod.app);
    SetRequests(absl::StrCat(pod.millicores * 11 / 10, "m"), absl::StrCat(pod.mebibytes, "Mi"),
                workload);
    (*workload.mutable_pod_template()->mutable_metadata()->mutable_labels())[kAppLabel] = pod.app;
    if (!pod.claim.empty()) {
      k8s::PersistentVolumeClaim& claim = *workload.add_volume_claim_templates();
      claim.mutable_metadata()->set_name("data");
      claim.mutable_spec()->add_access_modes("ReadWriteOnce");
      (*claim.mutable_spec()->mutable_resources()->mutable_requests())["storage"].set_string("1Gi");
    }
    if (!pod.one_per_node) continue;
    auto& term = *workload.mutable_pod_template()
                      ->mutable_spec()
                      ->mutable_affinity()
                      ->mutable_pod_anti_affinity()
                      ->add_required();
    term.set_topology_key(kHostLabel);
    (*term.mutable_label_selector()->mutable_match_labels())[kAppLabel] = pod.app;
  }
}

void RollOut(benchmark::State& state) {
  ControlledCluster cluster(ClusterSize().nodes, /*low_one_in=*/7);
  const auto deployed = std::make_shared<internal::Deployed>();
  v1::RolloutRequest request;
  AddRelease(static_cast<int>(state.range(0)), request, *deployed);
  server::Clusters clusters;
  clusters.SetDeployedReader("bench", internal::ReaderOf(deployed));
  v1::RolloutResponse answer;
  AskAfterEvents(state, cluster, clusters,
                 [&] { answer = internal::AnswerRollout(clusters, request, kNever).value(); });
  if (!answer.completes()) state.SkipWithError("the release sticks");
  for (const auto& workload : answer.workloads()) state.counters["steps"] += workload.steps();
  if (!answer.not_modelled().empty()) state.SkipWithError(answer.not_modelled(0).c_str());
  state.counters["exact"] = answer.exact() ? 1 : 0;
}

BENCHMARK(FitWithPreemption)
    ->ArgName("lower_one_in")
    ->Arg(5)
    ->Arg(7)
    ->Arg(1)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(LoseZone)->ArgName("as")->DenseRange(0, 2)->Unit(benchmark::kMillisecond);
BENCHMARK(LoseEachNode)->ArgName("as")->DenseRange(0, 2)->Unit(benchmark::kMillisecond);
BENCHMARK(RollOut)->ArgName("workloads")->Arg(200)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace plimsoll::bench
