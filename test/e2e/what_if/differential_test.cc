// Holds the what-if answers for random clusters to the real kube-scheduler and workload
// controllers. PLIMSOLL_SCENARIOS says how many, and PLIMSOLL_FIRST_SEED where to start.

#include <array>
#include <functional>
#include <iostream>
#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "test/e2e/what_if/scenario.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/kubelets.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

class WhatIfDifferential : public ControlPlaneTest {
 protected:
  using Question = WhatIfScenario::Question;
  // By workload. One with none is left out.
  using Counts = std::map<std::string, int>;

  struct Trial {
    WhatIfScenario scenario;
    json answer;
    std::set<std::string> lost;
    Counts serving_before;
  };

  void RunBatch(unsigned first, unsigned count, Kubelets& kubelets) {
    std::vector<Trial> trials;
    for (unsigned seed = first; seed < first + count; ++seed) {
      for (const json& object :
           trials.emplace_back(Trial{MakeWhatIfScenario(seed)}).scenario.objects)
        Apply(object);
    }
    kubelets.AwaitQuiet(absl::Seconds(3));
    // Each is asked about its own part of one dump, so that the others have no say in what is
    // exact.
    const std::vector<json> dump = Dump();
    for (Trial& trial : trials) Ask(dump, trial);
    for (Trial& trial : trials) Act(trial, kubelets);

    // A controller that a quota has refused tries again after a while, so a difference gets more
    // time.
    const auto differs = [&](const Trial& trial) {
      return trial.answer["exact"] == true && Predicted(trial) != Observed(trial);
    };
    for (const int seconds : {2, 5, 20}) {
      do {
        kubelets.AwaitQuiet(absl::Seconds(seconds));
      } while (std::ranges::count_if(trials, [&](const Trial& trial) { return EvictFor(trial); }) >
               0);
      if (std::ranges::none_of(trials, differs)) break;
    }
    for (const Trial& trial : trials) Judge(trial);
    for (const Trial& trial : trials) Clear(trial.scenario);
  }

  std::map<std::string, unsigned> tally_;

 private:
  void Apply(const json& object) {
    if (Request("GET", PathOf(object)).status == 200) {
      Patch(PathOf(object), object.dump());
    } else {
      Create(CollectionOf(object), object.dump());
    }
  }

  std::vector<json> Dump() {
    std::vector<json> objects;
    for (const char* path :
         {"/api/v1/nodes", "/api/v1/pods", "/api/v1/resourcequotas", "/apis/apps/v1/deployments",
          "/apis/apps/v1/replicasets", "/apis/apps/v1/statefulsets", "/apis/apps/v1/daemonsets",
          "/apis/policy/v1/poddisruptionbudgets", "/apis/scheduling.k8s.io/v1/priorityclasses"}) {
      const json list = Get(path);
      const std::string kind = list["kind"];
      for (json item : list["items"]) {
        item["metadata"].erase("managedFields");
        item.update(
            {{"apiVersion", list["apiVersion"]}, {"kind", kind.substr(0, kind.size() - 4)}});
        objects.push_back(item);
      }
    }
    return objects;
  }

  void Ask(std::vector<json> dump, Trial& trial) {
    const WhatIfScenario& scenario = trial.scenario;
    std::erase_if(dump, [&](const json& each) {
      return each["kind"] != "PriorityClass" &&
             each["metadata"].value("namespace", "") != scenario.name &&
             !absl::StartsWith(each["metadata"].value("name", ""), scenario.name + "-n");
    });
    const std::array<Arguments, 5> questions = {
        {{"fit", "--preempt", "-f-"},
         {"survive", "--as=unreachable", "--lose", scenario.selector},
         {"survive", "--as=removed", "--lose", scenario.selector},
         {"survive", "--as=drained", "--lose", scenario.selector},
         {"rollout", "-f-"}}};
    const Finished run = RunToEnd(
        Arguments{ProgramPath("plimsoll")} + questions.at(static_cast<size_t>(scenario.question)) +
            Arguments{"-ojson", "--snapshot", dir().Write(scenario.name + ".json", DumpOf(dump))},
        DumpOf(scenario.workloads));
    if (run.exit_code > 1) throw std::runtime_error(scenario.name + ": " + run.errors);
    trial.answer = json::parse(run.output);
    trial.serving_before =
        CountPods(trial, [](const json& pod) { return IsReady(pod) && !IsDaemon(pod); });
  }

  // It does for lost nodes what the node controllers would, without their minutes of waiting.
  void Act(Trial& trial, Kubelets& kubelets) {
    const Question question = trial.scenario.question;
    if (question == Question::kPreempt)
      trial.scenario.workloads[0]["spec"]["replicas"] = trial.answer["replicas"].get<int>() + 2;
    for (const json& workload : trial.scenario.workloads) Apply(workload);
    if (trial.scenario.selector.empty()) return;
    const json nodes = Get("/api/v1/nodes?labelSelector=" + trial.scenario.selector);
    for (const json& node : nodes["items"]) {
      const std::string name = node["metadata"]["name"];
      trial.lost.insert(name);
      if (question == Question::kRemoved) {
        Delete("/api/v1/nodes/" + name);
        continue;
      }
      if (question == Question::kUnreachable) kubelets.Stop(name);
      json spec = {{"unschedulable", question == Question::kDrained}};
      spec["taints"].push_back(
          {{"key", question == Question::kDrained ? "node.kubernetes.io/unschedulable"
                                                  : "node.kubernetes.io/unreachable"},
           {"effect", "NoSchedule"}});
      Patch("/api/v1/nodes/" + name, json{{"spec", spec}}.dump());
    }
    // The scheduler learns of nodes and of pods through different watches.
    absl::SleepFor(absl::Milliseconds(200));
    for (const json& pod :
         question == Question::kDrained ? std::vector<json>() : PodsOnLostNodes(trial))
      Request("DELETE",
              PathOf(pod) + (question == Question::kRemoved ? "?gracePeriodSeconds=0" : ""));
    EvictFor(trial);
  }

  std::vector<json> PodsOf(const Trial& trial) {
    std::vector<json> pods =
        Get(absl::StrCat("/api/v1/namespaces/", trial.scenario.name, "/pods"))["items"];
    for (json& pod : pods) pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
    return pods;
  }
  std::vector<json> PodsOnLostNodes(const Trial& trial) {
    std::vector<json> pods = PodsOf(trial);
    std::erase_if(pods, [&](const json& pod) {
      return !trial.lost.contains(pod["spec"].value("nodeName", "")) ||
             (IsDaemon(pod) && trial.scenario.question != Question::kRemoved);
    });
    return pods;
  }
  // True if it has evicted any.
  bool EvictFor(const Trial& trial) {
    if (trial.scenario.question != Question::kDrained) return false;
    return std::ranges::count_if(PodsOnLostNodes(trial), [&](const json& pod) {
             const json eviction = {{"apiVersion", "policy/v1"},
                                    {"kind", "Eviction"},
                                    {"metadata", {{"name", pod["metadata"]["name"]}}}};
             return Request("POST", PathOf(pod) + "/eviction", eviction.dump()).status / 100 == 2;
           }) > 0;
  }

  static bool IsReady(const json& pod) {
    return pod["status"]["phase"] == "Running" && !pod["metadata"].contains("deletionTimestamp");
  }
  static bool IsDaemon(const json& pod) {
    return pod["metadata"]["ownerReferences"][0]["kind"] == "DaemonSet";
  }

  Counts CountPods(const Trial& trial, const std::function<bool(const json&)>& counts) {
    Counts pods;
    for (const json& pod : PodsOf(trial)) {
      if (counts(pod)) ++pods[pod["metadata"]["labels"]["app"]];
    }
    return pods;
  }

  static json Predicted(const Trial& trial) {
    const json& answer = trial.answer;
    if (trial.scenario.question == Question::kPreempt) return answer["replicas"];
    json outcome = json::object();
    for (const json& each : answer["workloads"]) {
      if (trial.scenario.question != Question::kRollout) {
        outcome["stranded"][each.value("name", "")] = each["stranded"];
      } else if (each["change"] != "unchanged") {
        outcome[each.value("name", "")] = {{"completes", each["completes"]},
                                           {"serving", each["serving"]}};
      }
    }
    for (const json& each : answer.value("blocked", json::array()))
      outcome["blocked"][each.value("name", "")] = each["pods"];
    return outcome;
  }

  bool IsComplete(const json& workload) {
    const json live = Get(PathOf(workload));
    const json& status = live["status"];
    if (workload["kind"] == "DaemonSet") {
      const int wanted = status.value("desiredNumberScheduled", 0);
      return status.value("updatedNumberScheduled", 0) == wanted &&
             status.value("numberReady", 0) == wanted;
    }
    const int wanted = live["spec"]["replicas"];
    const int held_back =
        live.value("/spec/updateStrategy/rollingUpdate/partition"_json_pointer, 0);
    return status.value("replicas", 0) == wanted && status.value("readyReplicas", 0) == wanted &&
           status.value("updatedReplicas", 0) >= wanted - held_back;
  }

  json Observed(const Trial& trial) {
    Counts serving = CountPods(trial, IsReady);
    if (trial.scenario.question == Question::kPreempt) return serving["new"];
    json outcome = json::object();
    for (size_t i = 0; i < trial.scenario.workloads.size(); ++i) {
      const json& workload = trial.scenario.workloads[i];
      const std::string name = workload["metadata"]["name"];
      if (trial.answer["workloads"][i]["change"] != "unchanged")
        outcome[name] = {{"completes", IsComplete(workload)}, {"serving", serving[name]}};
    }
    if (trial.scenario.question == Question::kRollout) return outcome;
    for (const auto& [name, before] : trial.serving_before) {
      if (serving[name] < before) outcome["stranded"][name] = before - serving[name];
    }
    const auto is_blocked = [&](const json& pod) {
      return IsReady(pod) && !IsDaemon(pod) && trial.lost.contains(pod["spec"]["nodeName"]);
    };
    for (const auto& [name, pods] : CountPods(trial, is_blocked)) outcome["blocked"][name] = pods;
    return outcome;
  }

  void Judge(const Trial& trial) {
    constexpr std::array kQuestions = {"preempt", "unreachable", "removed", "drained", "rollout"};
    const json observed = Observed(trial);
    const bool exact = trial.answer["exact"];
    ++tally_[absl::StrCat(kQuestions.at(static_cast<size_t>(trial.scenario.question)),
                          exact ? ", exact" : ", not exact",
                          Predicted(trial) == observed ? ", equal" : ", different")];
    ++tally_[exact ? "exact" : "not exact"];
    if (exact && trial.answer["victimPods"] > 0) ++tally_["exact, with victims"];
    if (exact &&
        (trial.answer.value("strandedPods", 0) > 0 || !trial.answer.value("completes", true)))
      ++tally_["exact, and fails"];
    if (!exact) return;
    std::string pods;
    for (const json& pod : PodsOf(trial))
      absl::StrAppend(&pods, pod["metadata"].value("name", ""), " on ",
                      pod["spec"].value("nodeName", "-"), IsReady(pod) ? "" : ", not ready", "\n");
    EXPECT_EQ(Predicted(trial), observed)
        << "To repeat: ./dev differential 1 " << trial.scenario.name.substr(1) << "\n"
        << trial.answer << "\n"
        << pods << Contents(dir().Path(trial.scenario.name + ".json")) << "\n"
        << DumpOf(trial.scenario.workloads) << "\n"
        << trial.scenario.selector;
  }

  void Clear(const WhatIfScenario& scenario) {
    for (const char* plural : {"deployments", "statefulsets", "daemonsets", "replicasets"})
      Delete(absl::StrCat("/apis/apps/v1/namespaces/", scenario.name, "/", plural));
    Delete(absl::StrCat("/api/v1/namespaces/", scenario.name, "/pods"));
    Request("DELETE", "/api/v1/nodes?labelSelector=pool=" + scenario.name);
  }
};

TEST_F(WhatIfDifferential, TheSchedulerAndTheControllersReachEveryExactOutcome) {
  constexpr unsigned kBatch = 21;
  StartScheduler();
  StartControllers(
      "deployment,replicaset,statefulset,daemonset,disruption,resourcequota",
      {"--kube-api-qps=500", "--kube-api-burst=500", "--resource-quota-sync-period=2s"});
  for (const auto& [name, value] :
       {std::pair("low", -10), std::pair("level", 0), std::pair("high", 10), std::pair("top", 20)})
    Create("/apis/scheduling.k8s.io/v1/priorityclasses",
           json{{"metadata", {{"name", name}}}, {"value", value}}.dump());
  Kubelets kubelets(*this);
  // The controllers take a few seconds to start.
  Create("/api/v1/namespaces/default/resourcequotas",
         "{metadata: {name: first}, spec: {hard: {pods: 1}}}");
  ASSERT_TRUE(Eventually([&] {
    return Get("/api/v1/namespaces/default/resourcequotas/first")["status"].contains("used");
  }));

  const unsigned first = SettingOr("PLIMSOLL_FIRST_SEED", 1);
  const unsigned count = SettingOr("PLIMSOLL_SCENARIOS", 2 * kBatch);
  for (unsigned done = 0; done < count; done += kBatch)
    RunBatch(first + done, std::min(kBatch, count - done), kubelets);
  std::cout << absl::StrJoin(tally_, "\n", absl::PairFormatter(": ")) << "\n";
  if (count < 2 * kBatch) return;
  EXPECT_GT(tally_["exact"], count / 2) << "too few exact answers to prove anything";
  EXPECT_GT(tally_["exact, and fails"], 0);
  EXPECT_GT(tally_["exact, with victims"], 0);
}

}  // namespace
}  // namespace plimsoll::test
