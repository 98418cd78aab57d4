// Holds Plimsoll's counts and plans for random clusters to the real API server and kube-scheduler.
// PLIMSOLL_SCENARIOS says how many, and PLIMSOLL_FIRST_SEED where to start.

#include <functional>
#include <iostream>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "estimator_core/scaling/up/scale_up.h"
#include "kube/convert/pod_template.h"
#include "kube/files/snapshot_file.h"
#include "kube/files/workload_file.h"
#include "test/e2e/scenario.h"
#include "test/harness/control_plane_fixture.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

class Differential : public ControlPlaneTest {
 protected:
  // kFreely lets kube-scheduler fill the cluster. kAsCounted has it confirm the placement behind
  // the count, pod by pod, and kAsPlanned that of a plan for three more, with the plan's nodes.
  enum class Way : uint8_t { kFreely, kAsCounted, kAsPlanned };

  struct Outcome {
    json answer;
    int scheduled = 0;
    int added_nodes = 0;
    // What Kubernetes said of the first pod that did not go where it should.
    std::string refusal;
    bool has_preempted = false;
    std::string scenario;
  };

  // Nothing tells when the scheduler's and admission's caches have caught up. So an outcome that is
  // not right is tried again, with more time for them.
  Outcome Expect(unsigned seed, Way way, const std::function<bool(const Outcome&)>& is_right) {
    Outcome outcome = Try(seed, way, absl::Milliseconds(50));
    if (is_right(outcome)) return outcome;
    ++tally_["run again with more time to settle"];
    outcome = Try(seed, way, absl::Seconds(2));
    EXPECT_TRUE(is_right(outcome))
        << "To repeat: ./dev differential 1 " << seed << "\nKubernetes took " << outcome.scheduled
        << " pods, then " << outcome.refusal << "\n"
        << outcome.answer << "\n"
        << outcome.scenario;
    return outcome;
  }

  std::string kubeconfig_;
  std::map<std::string, unsigned> tally_;

 private:
  struct Verdict {
    // Empty if the pod got none.
    std::string node;
    std::string refusal;
    bool has_preempted = false;
  };

  Outcome Try(unsigned seed, Way way, absl::Duration settle) {
    Scenario scenario = MakeScenario(seed, absl::StrCat("s", runs_++, "-"));
    Outcome outcome{.scenario = scenario.workload.dump()};
    for (const Scenario::Object& object : scenario.objects) {
      Install(object);
      absl::StrAppend(&outcome.scenario, "\n", object.collection, " ", object.body.dump(), " ",
                      object.status.dump(), object.terminating ? " terminating" : "");
    }
    outcome.answer = json::parse(Plimsoll({"fit", "-f-", "-ojson"}, scenario.workload.dump()));
    std::vector<std::string> nodes;
    if (way != Way::kFreely) nodes = Plan(way, scenario, outcome);

    absl::SleepFor(settle);
    for (; way == Way::kFreely || outcome.scheduled < std::ssize(nodes); ++outcome.scheduled) {
      const std::string node = way == Way::kFreely ? "" : nodes[outcome.scheduled];
      const Verdict verdict = AddReplica(scenario, outcome.scheduled, node, settle / 10);
      outcome.has_preempted = verdict.has_preempted;
      outcome.refusal = verdict.refusal;
      if (!verdict.node.empty() && !node.empty() && verdict.node != node)
        outcome.refusal = absl::StrCat("it chose ", verdict.node, " and not ", node);
      if (!outcome.refusal.empty()) break;
    }
    Clear(scenario);
    return outcome;
  }

  std::string Plimsoll(const Arguments& arguments, const std::string& input = "") {
    const Finished run = RunToEnd(
        Arguments{ProgramPath("plimsoll")} + arguments + Arguments{"--kubeconfig", kubeconfig_},
        input);
    if (run.exit_code != 0) throw std::runtime_error(run.errors + input);
    return run.output;
  }

  // Adds the plan's nodes, and returns the node of each pod in the plan's order. No RPC gives that
  // order, so this calls the core.
  std::vector<std::string> Plan(Way way, Scenario& scenario, Outcome& outcome) {
    const auto snapshot =
        kube::LoadSnapshotFile(dir().Write("dump.json", Plimsoll({"snapshot"})), kAllKinds).value();
    kube::WorkloadFiles files;
    EXPECT_TRUE(kube::LoadWorkloads(dir().Write("web.json", scenario.workload.dump()), files).ok());
    scaling::ScaleUpQuestion question{.expendable_below = INT32_MIN};
    FitWorkload& workload = question.workloads.emplace_back(
        FitWorkload{scenario.namespaces[0], {}, outcome.answer["replicas"].get<int64_t>()});
    EXPECT_TRUE(kube::ConvertWorkload(files.workloads.at(0).workload, workload.pod).ok());
    if (way == Way::kAsPlanned) {
      workload.replicas += 3;
      question.groups = {GroupLike(scenario.new_node)};
    }
    const scaling::ScaleUpPlan plan = PlanScaleUp(*snapshot, question, internal::NeverStop).value();

    const std::string new_name = scenario.new_node["metadata"]["labels"]["kubernetes.io/hostname"];
    for (; outcome.added_nodes < std::ssize(plan.new_nodes); ++outcome.added_nodes) {
      json node = scenario.new_node;
      node["spec"]["unschedulable"] = false;
      node["metadata"]["name"] = node["metadata"]["labels"]["kubernetes.io/hostname"] =
          absl::StrCat(new_name, outcome.added_nodes);
      Install(scenario.objects.emplace_back(Scenario::Object{"/api/v1/nodes", node}));
    }
    std::vector<std::string> nodes;
    for (const scaling::ScaleUpPlan::Step& step : plan.steps) {
      nodes.insert(nodes.end(), step.count,
                   step.node != nullptr ? step.node->name : absl::StrCat(new_name, step.new_node));
    }
    return nodes;
  }

  // A plan takes a new node to lose such a taint, so it is dropped from `node` too.
  scaling::NodeGroup GroupLike(json& node) {
    if (absl::StrContains(node["spec"].dump(), "not-ready")) node["spec"].erase("taints");
    json manifest = node;
    manifest.update({{"apiVersion", "v1"}, {"kind", "Node"}});
    manifest["metadata"]["name"] = "template";
    const auto alone = kube::LoadSnapshotFile(dir().Write("node.json", manifest.dump()), kAllKinds);
    const StoredNode& stored = **(*alone)->stored_nodes.Find(0);
    Node like{.labels = stored.labels.Unpacked(), .taints = stored.taints};
    for (const auto& [name, amount] : stored.allocatable)
      like.allocatable[name] =
          name == kCpu ? Quantity::FromMillis(amount) : Quantity::FromUnits(amount);
    return {.name = "new", .max_size = 4, .node_template = like};
  }

  void Install(const Scenario::Object& object) {
    // Admission may not have seen the object before this one yet.
    HttpReply reply;
    const bool created = Eventually([&] {
      reply = Request("POST", object.collection, object.body.dump());
      return reply.status != 403;
    });
    if (!created || reply.status != 201) throw std::runtime_error(reply.body);
    const std::string path =
        object.collection + "/" + object.body["metadata"]["name"].get<std::string>();
    if (object.status.contains("nominatedNodeName")) AwaitVerdict(path, nullptr);
    if (!object.status.is_null()) Patch(path + "/status", json{{"status", object.status}}.dump());
    if (object.terminating) Request("DELETE", path);
  }

  // Makes a pod as the StatefulSet controller would. If `node` is not empty, the pod is nominated
  // to it while a gate holds the pod back. kube-scheduler then takes that node if its filters pass.
  Verdict AddReplica(const Scenario& scenario, int ordinal, const std::string& node,
                     absl::Duration settle) {
    const std::string home = "/api/v1/namespaces/" + scenario.namespaces[0];
    const std::string name = absl::StrCat("web-", ordinal);
    json pod = scenario.workload["spec"]["template"];
    pod["metadata"]["name"] = name;
    std::function<std::string()> node_of_volume;
    for (json claim : scenario.workload["spec"].value("volumeClaimTemplates", json::array())) {
      claim["metadata"]["name"] = "data-" + name;
      const HttpReply reply = Request("POST", home + "/persistentvolumeclaims", claim.dump());
      if (reply.status != 201) return {.refusal = reply.body};
      pod["spec"]["volumes"].push_back(
          {{"name", "data"}, {"persistentVolumeClaim", {{"claimName", "data-" + name}}}});
      node_of_volume = [&] { return NodeOfVolume(scenario, "data-" + name); };
      absl::SleepFor(settle);
    }
    if (!node.empty())
      pod["spec"]["schedulingGates"] = json::array({{{"name", "example.com/wait"}}});
    const HttpReply reply = Request("POST", home + "/pods", pod.dump());
    if (reply.status != 201) return {.refusal = reply.body};
    const std::string path = absl::StrCat(home, "/pods/", name);
    if (!node.empty()) {
      Patch(path + "/status", json{{"status", {{"nominatedNodeName", node}}}}.dump());
      Patch(path, R"({"spec": {"schedulingGates": null}})");
    }
    return AwaitVerdict(path, node_of_volume);
  }

  // No controller makes or binds volumes here, so a pod that needs one is never bound. It counts
  // once kube-scheduler has chosen a node for its volume, and holds its room from then on.
  std::string NodeOfVolume(const Scenario& scenario, const std::string& claim) {
    for (const std::string& name : scenario.local_volumes) {
      json volume = Get("/api/v1/persistentvolumes/" + name)["spec"];
      if (volume["claimRef"]["name"] == claim)
        return volume["nodeAffinity"]["required"]["nodeSelectorTerms"][0]["matchExpressions"][0]
                     ["values"][0];
    }
    const json metadata = Get(absl::StrCat("/api/v1/namespaces/", scenario.namespaces[0],
                                           "/persistentvolumeclaims/", claim))["metadata"];
    return metadata.value("annotations", json::object())
        .value("volume.kubernetes.io/selected-node", "");
  }

  Verdict AwaitVerdict(const std::string& pod_path,
                       const std::function<std::string()>& node_of_volume) {
    for (const absl::Time deadline = absl::Now() + absl::Minutes(1); absl::Now() < deadline;) {
      json pod = Get(pod_path);
      std::string node = pod["spec"].value("nodeName", "");
      if (node.empty() && node_of_volume) node = node_of_volume();
      if (!node.empty()) return {node};
      for (const json& condition : pod["status"]["conditions"]) {
        if (condition["status"] == "False" && condition["reason"] != "SchedulingGated")
          return {"", condition.dump(), pod["status"].contains("nominatedNodeName")};
      }
      absl::SleepFor(absl::Milliseconds(2));
    }
    throw std::runtime_error("kube-scheduler said nothing of " + pod_path);
  }

  void Clear(const Scenario& scenario) {
    for (const std::string& name : scenario.namespaces)
      Delete("/api/v1/namespaces/" + name + "/pods");
    for (const Scenario::Object& object : scenario.objects) {
      if (absl::StartsWith(object.collection, "/apis/") || object.collection == "/api/v1/nodes") {
        Delete(object.collection + "/" + object.body["metadata"]["name"].get<std::string>());
      }
    }
  }

  int runs_ = 0;
};

TEST_F(Differential, TheSchedulerReachesEveryExactCountAndConfirmsEveryPlacement) {
  StartScheduler();
  kubeconfig_ = Kubeconfig();
  const unsigned first = SettingOr("PLIMSOLL_FIRST_SEED", 1);
  const unsigned count = SettingOr("PLIMSOLL_SCENARIOS", 48);
  const auto is_equal = [](const Outcome& each) {
    return each.answer["replicas"] == each.scheduled;
  };
  for (unsigned seed = first; seed < first + count; ++seed) {
    const Outcome free = Expect(seed, Way::kFreely, [&](const Outcome& each) {
      return each.answer["exact"] == false || is_equal(each);
    });
    const bool exact = free.answer["exact"];
    const char* result = is_equal(free)                             ? "equal"
                         : free.answer["replicas"] < free.scheduled ? "lower"
                                                                    : "higher";
    ++tally_[absl::StrCat(exact ? "exact, " : "not exact, ", result)];
    if (exact) ++tally_["exact, limited by " + free.answer["limit"]["rule"].get<std::string>()];
    if (free.scheduled == 0) ++tally_["none fit"];
    if (free.has_preempted) ++tally_["the next pod preempts"];

    if (!exact && free.answer["replicas"] > 0) {
      Expect(seed, Way::kAsCounted, is_equal);
      ++tally_["placements of inexact counts confirmed"];
    }
    if (seed % 3 == 0) {
      const Outcome planned =
          Expect(seed, Way::kAsPlanned, [](const Outcome& each) { return each.refusal.empty(); });
      ++tally_[planned.added_nodes > 0 ? "plans with new nodes confirmed"
                                       : "plans with no new node confirmed"];
    }
  }
  std::cout << absl::StrJoin(tally_, "\n", absl::PairFormatter(": ")) << "\n";
  if (count < 48) return;
  EXPECT_GT(tally_["exact, equal"], count / 2) << "too few exact answers to prove anything";
  EXPECT_GT(tally_["plans with new nodes confirmed"], 0);
}

}  // namespace
}  // namespace plimsoll::test
