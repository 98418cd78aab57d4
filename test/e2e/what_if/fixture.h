#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "test/harness/manifests.h"
#include "test/harness/process.h"

namespace plimsoll::test {

// A dump that a test builds up, and the CLI's answers about it.
class WhatIfTest : public testing::Test {
 protected:
  using json = nlohmann::json;
  static constexpr const char* kHostname = "kubernetes.io/hostname";

  static json Object(const std::string& api_version, const std::string& kind,
                     const std::string& name, const std::string& patch) {
    return With({{"apiVersion", api_version}, {"kind", kind}, {"metadata", {{"name", name}}}},
                patch);
  }
  static json Priority(const std::string& name, int value) {
    return Object("scheduling.k8s.io/v1", "PriorityClass", name,
                  absl::StrCat(R"({"value": )", value, "}"));
  }
  static json Budget(const std::string& name, const std::string& app, int allowed) {
    return Object("policy/v1", "PodDisruptionBudget", name,
                  absl::StrCat(R"({"spec": {"selector": {"matchLabels": {"app": ")", app,
                               R"("}}}, "status": {"disruptionsAllowed": )", allowed, "}}"));
  }
  static json Quota(const std::string& entry, const std::string& hard, const std::string& used) {
    json quota = Object("v1", "ResourceQuota", "quota", "{}");
    quota["spec"]["hard"][entry] = quota["status"]["hard"][entry] = hard;
    quota["status"]["used"][entry] = used;
    return quota;
  }
  // `patch` is for its pod template.
  static json WithPods(json workload, const std::string& patch) {
    workload["spec"]["template"] = With(workload["spec"]["template"], patch);
    return workload;
  }

  // Each is in the pool and the zone that its name starts with.
  void AddNodes(const std::vector<std::string>& names, int cpus) {
    for (const std::string& name : names)
      cluster_.push_back(NodeManifest(name, name.substr(0, 1), cpus, name.substr(0, 1)));
  }
  // Adds the workload, and a running pod of it on each of `nodes`. An empty name is for a pending
  // one.
  void AddRunning(const json& workload, const std::vector<std::string>& nodes,
                  const std::string& pod_patch = "{}") {
    cluster_.push_back(workload);
    const std::string name = workload["metadata"]["name"];
    const bool is_deployment = workload["kind"] == "Deployment";
    for (size_t i = 0; i < nodes.size(); ++i) {
      json pod = PodManifest(absl::StrCat(name, "-", i), is_deployment ? name + "-old" : name, "1",
                             nodes[i]);
      pod.merge_patch(workload["spec"]["template"]);
      json& owner = pod["metadata"]["ownerReferences"][0];
      if (is_deployment) pod["metadata"]["labels"]["pod-template-hash"] = "old";
      if (!is_deployment)
        owner.update({{"kind", workload["kind"]}, {"apiVersion", workload["apiVersion"]}});
      for (const json& claim : workload["spec"].value("volumeClaimTemplates", json::array()))
        AddVolume(absl::StrCat(claim["metadata"].value("name", ""), "-", name, "-", i),
                  nodes[i].substr(0, 1), pod);
      cluster_.push_back(With(pod, pod_patch));
    }
  }
  // Gives the pod a ReadWriteOnce claim, whose volume is in the zone unless that is empty.
  void AddVolume(const std::string& claim, const std::string& zone, json& pod) {
    pod["spec"]["volumes"].push_back(
        {{"name", claim}, {"persistentVolumeClaim", {{"claimName", claim}}}});
    json& bound = cluster_.emplace_back(
        Object("v1", "PersistentVolumeClaim", claim,
               R"({"spec": {"accessModes": ["ReadWriteOnce"]}, "status": {"phase": "Bound"}})"));
    bound["spec"]["volumeName"] = claim;
    bound["metadata"]["annotations"]["pv.kubernetes.io/bind-completed"] = "yes";
    json& volume = cluster_.emplace_back(Object("v1", "PersistentVolume", claim, "{}"));
    volume["spec"]["csi"] = {{"driver", "disks"}, {"volumeHandle", claim}};
    if (!zone.empty()) volume["metadata"]["labels"][kZone] = zone;
  }
  static json Stateful(const std::string& name, int replicas, const std::string& cpu) {
    return With(ControllerManifest(name, replicas, cpu, "StatefulSet"),
                R"({"spec": {"volumeClaimTemplates": [{"metadata": {"name": "data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}]}})");
  }

  // `files` are its standard input.
  Finished Run(const Arguments& arguments, const std::vector<json>& files = {}) const {
    return RunToEnd(Arguments{ProgramPath("plimsoll")} + arguments +
                        Arguments{"--snapshot", dir_.Write("dump.json", DumpOf(cluster_))},
                    DumpOf(files));
  }
  json Ask(const Arguments& arguments, const std::vector<json>& files = {}) const {
    const Finished run = Run(arguments + Arguments{"-ojson"}, files);
    EXPECT_LT(run.exit_code, 2) << run.errors;
    return json::parse(run.output);
  }
  void ExpectError(const Arguments& arguments, const std::vector<json>& files,
                   const std::string& words) const {
    const Finished run = Run(arguments, files);
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_EQ(run.output, "");
    EXPECT_THAT(run.errors, testing::HasSubstr(words));
  }
  // Such as "request cpu 500m".
  static std::vector<std::string> SuggestionsIn(const json& entry) {
    std::vector<std::string> lines;
    for (const json& each : entry.value("suggestions", json::array()))
      lines.push_back(absl::StrCat(each.value("change", ""), " ", each.value("subject", ""), " ",
                                   each.value("value", "")));
    return lines;
  }

  TempDir dir_;
  std::vector<json> cluster_;
};

}  // namespace plimsoll::test
