#include "test/e2e/what_if/scenario.h"

#include "test/harness/dice.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

class WhatIfGenerator : Dice {
 public:
  using Question = WhatIfScenario::Question;

  explicit WhatIfGenerator(unsigned seed) : Dice(seed), scenario_{absl::StrCat("s", seed)} {
    // Rollouts vary the most, and get three turns in seven.
    scenario_.question = static_cast<Question>(std::min(seed % 7, 4U));
  }

  WhatIfScenario Make() && {
    const std::string& name = scenario_.name;
    scenario_.objects.push_back(
        {{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", {{"name", name}}}});
    const int nodes = Between(2, 5);
    for (int i = 0; i < nodes; ++i)
      scenario_.objects.push_back(NodeManifest(absl::StrCat(name, "-n", i), name, Between(2, 4),
                                               absl::StrCat(name, "-z", i % 3)));
    has_priorities_ = scenario_.question == Question::kPreempt || Chance(35);
    if (scenario_.question != Question::kPreempt && Chance(20)) AddQuota();
    for (int i = Between(1, 3); i > 0; --i) AddWorkload(absl::StrCat("app", i));

    if (scenario_.question == Question::kPreempt) {
      scenario_.workloads = {AnyWorkload("new", "Deployment")};
      scenario_.workloads[0]["spec"]["template"]["spec"]["priorityClassName"] =
          Pick({"level", "high", "top"});
    } else if (scenario_.question != Question::kRollout) {
      scenario_.selector =
          Chance(50) ? absl::StrCat(kZone, "=", name, "-z0")
                     : absl::StrCat("kubernetes.io/hostname=", name, "-n", Between(0, nodes - 1));
    } else if (Chance(25)) {
      scenario_.workloads.push_back(
          AnyWorkload("new", Pick({"Deployment", "StatefulSet", "DaemonSet"})));
    }
    return std::move(scenario_);
  }

 private:
  json InHome(const std::string& api_version, const std::string& kind, const std::string& name,
              const json& spec) const {
    return {{"apiVersion", api_version},
            {"kind", kind},
            {"metadata", {{"name", name}, {"namespace", scenario_.name}}},
            {"spec", spec}};
  }

  void AddQuota() {
    scenario_.objects.push_back(
        InHome("v1", "ResourceQuota", "quota", {{"hard", {{"requests.cpu", Between(3, 9)}}}}));
  }

  void AddRules(const std::string& app, const std::string& kind, json& pod) {
    const std::string about = Chance(75) ? app : "app1";
    if (Chance(25))
      pod = With(
          pod, ApartOver(Pick({"kubernetes.io/hostname", "kubernetes.io/hostname", kZone}), about));
    if (Chance(10))
      pod["spec"]["containers"][0]["ports"].push_back({{"containerPort", 80}, {"hostPort", 80}});
    if (kind == "DaemonSet" || !Chance(30)) return;
    pod = With(pod, SpreadOver(Pick({kZone, kZone, "kubernetes.io/hostname"}), app));
    json& spread = pod["spec"]["topologySpreadConstraints"][0];
    if (Chance(40)) spread["nodeTaintsPolicy"] = "Honor";
    if (kind == "Deployment" && Chance(30)) spread["matchLabelKeys"].push_back("pod-template-hash");
  }

  json AnyStrategy(const std::string& kind) {
    if (kind == "StatefulSet")
      return {{"type", "RollingUpdate"}, {"rollingUpdate", {{"partition", Chance(25) ? 1 : 0}}}};
    if (kind == "Deployment" && Chance(15))
      return {{"type", "Recreate"}, {"rollingUpdate", nullptr}};
    json rolling = Chance(50) ? json{{"maxSurge", 1}, {"maxUnavailable", 0}}
                              : json{{"maxSurge", 0}, {"maxUnavailable", Between(1, 2)}};
    if (kind == "Deployment" && Chance(40))
      rolling = {{"maxSurge", Pick({"25%", "100%"})}, {"maxUnavailable", Pick({"25%", "50%"})}};
    return {{"type", "RollingUpdate"}, {"rollingUpdate", rolling}};
  }

  json AnyWorkload(const std::string& app, const std::string& kind) {
    const int replicas = Between(1, 4);
    json workload = ControllerManifest(
        app, replicas, kind == "DaemonSet" ? "500m" : Pick({"500m", "1", "1", "1500m", "2"}), kind);
    workload["metadata"]["namespace"] = scenario_.name;
    json& spec = workload["spec"];
    spec["template"]["spec"]["nodeSelector"]["pool"] = scenario_.name;
    // A quota counts a pod that stays terminating until twice this has passed.
    spec["template"]["spec"]["terminationGracePeriodSeconds"] = 1;
    if (has_priorities_)
      spec["template"]["spec"]["priorityClassName"] = Pick({"low", "level", "high"});
    AddRules(app, kind, spec["template"]);
    spec[kind == "Deployment" ? "strategy" : "updateStrategy"] = AnyStrategy(kind);
    if (kind == "StatefulSet" && Chance(40)) spec["podManagementPolicy"] = "Parallel";
    return workload;
  }

  void AddWorkload(const std::string& app) {
    const std::string kind = Pick({"Deployment", "Deployment", "Deployment", "Deployment",
                                   "StatefulSet", "StatefulSet", "DaemonSet"});
    json workload = scenario_.objects.emplace_back(AnyWorkload(app, kind));
    if (kind != "DaemonSet" && Chance(scenario_.question == Question::kDrained ? 70 : 15)) {
      json budget = {{"selector", workload["spec"]["selector"]}};
      budget[Pick({"maxUnavailable", "maxUnavailable", "minAvailable"})] = Between(1, 2);
      scenario_.objects.push_back(InHome("policy/v1", "PodDisruptionBudget", app, budget));
    }
    if (scenario_.question != Question::kRollout || (!scenario_.workloads.empty() && Chance(40)))
      return;
    json& container = workload["spec"]["template"]["spec"]["containers"][0];
    if (Chance(80)) container["image"] = "app:2";
    if (container["image"] == "app:2" && Chance(40))
      container["resources"]["requests"]["cpu"] = Pick({"500m", "1", "2", "3"});
    if (kind != "DaemonSet" && Chance(25)) workload["spec"]["replicas"] = Between(1, 5);
    scenario_.workloads.push_back(workload);
  }

  WhatIfScenario scenario_;
  bool has_priorities_ = false;
};

}  // namespace

WhatIfScenario MakeWhatIfScenario(unsigned seed) { return WhatIfGenerator(seed).Make(); }

}  // namespace plimsoll::test
