// Objects of custom kinds, whose pods are like those of PodManifest.
#pragma once

#include <string>

#include "absl/strings/str_replace.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {

// In `spec`, $1 and $2 stand for templates with so many CPUs and the label app=`name`.
inline nlohmann::json CustomManifest(const std::string& api_version, const std::string& kind,
                                     const std::string& name, const std::string& spec) {
  const auto pods = [&](const char* cpu) {
    return DaemonSetManifest(name, cpu)["spec"]["template"].dump();
  };
  return {{"apiVersion", api_version},
          {"kind", kind},
          {"metadata", {{"name", name}, {"namespace", "default"}}},
          {"spec", nlohmann::json::parse(
                       absl::StrReplaceAll(spec, {{"$1", pods("1")}, {"$2", pods("2")}}))}};
}

inline nlohmann::json ArgoRollout(int replicas, const std::string& strategy = R"({"canary": {}})") {
  return CustomManifest("argoproj.io/v1alpha1", "Rollout", "web",
                        absl::StrCat(R"({"template": $1, "replicas": )", replicas,
                                     R"(, "strategy": )", strategy, "}"));
}

// Each group needs 4 CPUs.
inline nlohmann::json LeaderWorkerSet(int replicas) {
  return CustomManifest(
      "leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "llm",
      absl::StrCat(
          R"({"leaderWorkerTemplate": {"size": 3, "leaderTemplate": $2, "workerTemplate": $1},
                       "replicas": )",
          replicas, "}"));
}

// It needs 5 CPUs.
inline nlohmann::json RayCluster() {
  return CustomManifest("ray.io/v1", "RayCluster", "ray", R"({"headGroupSpec": {"template": $2},
      "workerGroupSpecs": [{"groupName": "small", "replicas": 3, "template": $1}]})");
}

// Each of its Jobs needs 2 CPUs.
inline nlohmann::json ScaledJob(int most) {
  return CustomManifest(
      "keda.sh/v1alpha1", "ScaledJob", "queue",
      absl::StrCat(R"({"jobTargetRef": {"parallelism": 2, "template": $1}, "maxReplicaCount": )",
                   most, "}"));
}

inline nlohmann::json AutoscalerOf(const nlohmann::json& target, int most) {
  nlohmann::json autoscaler =
      CustomManifest("autoscaling/v2", "HorizontalPodAutoscaler", target["metadata"]["name"], "{}");
  autoscaler["spec"] = {{"maxReplicas", most},
                        {"scaleTargetRef",
                         {{"apiVersion", target["apiVersion"]},
                          {"kind", target["kind"]},
                          {"name", target["metadata"]["name"]}}}};
  return autoscaler;
}

}  // namespace plimsoll::test
