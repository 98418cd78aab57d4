// Objects for a dump or an API server, with only what a test cares about.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace plimsoll::test {

inline constexpr const char* kZone = "topology.kubernetes.io/zone";

// `object` with a JSON merge patch.
inline nlohmann::json With(nlohmann::json object, const std::string& patch) {
  object.merge_patch(nlohmann::json::parse(patch));
  return object;
}

// With 4 GiB for each CPU, and the label `pool`.
inline nlohmann::json NodeManifest(const std::string& name, const std::string& pool, int cpus,
                                   const std::string& zone = "a") {
  return {{"apiVersion", "v1"},
          {"kind", "Node"},
          {"metadata",
           {{"name", name},
            {"labels", {{"kubernetes.io/hostname", name}, {"pool", pool}, {kZone, zone}}}}},
          {"status",
           {{"allocatable",
             {{"cpu", absl::StrCat(cpus)},
              {"memory", absl::StrCat(cpus * 4, "Gi")},
              {"pods", "110"}}}}}};
}

// Of the ReplicaSet and with the label app=`app`. Without a node it is unschedulable.
inline nlohmann::json PodManifest(const std::string& name, const std::string& app,
                                  const std::string& cpu, const std::string& node = "") {
  nlohmann::json pod = {
      {"apiVersion", "v1"},
      {"kind", "Pod"},
      {"metadata", {{"name", name}, {"namespace", "default"}, {"labels", {{"app", app}}}}}};
  pod["metadata"]["ownerReferences"].push_back({{"apiVersion", "apps/v1"},
                                                {"kind", "ReplicaSet"},
                                                {"name", app},
                                                {"uid", app},
                                                {"controller", true}});
  pod["spec"]["containers"].push_back(
      {{"name", "main"}, {"image", "app"}, {"resources", {{"requests", {{"cpu", cpu}}}}}});
  if (node.empty()) {
    pod["status"]["conditions"].push_back(
        {{"type", "PodScheduled"}, {"status", "False"}, {"reason", "Unschedulable"}});
  } else {
    pod["spec"]["nodeName"] = node;
  }
  return pod;
}

inline nlohmann::json DaemonSetManifest(const std::string& name, const std::string& cpu) {
  const nlohmann::json labels = {{"app", name}};
  return {{"apiVersion", "apps/v1"},
          {"kind", "DaemonSet"},
          {"metadata", {{"name", name}, {"namespace", "default"}}},
          {"spec",
           {{"selector", {{"matchLabels", labels}}},
            {"template",
             {{"metadata", {{"labels", labels}}},
              {"spec", {{"containers", PodManifest(name, name, cpu)["spec"]["containers"]}}}}}}}};
}

// A Deployment, unless `kind` says otherwise, whose pods are like those of PodManifest.
inline nlohmann::json ControllerManifest(const std::string& name, int replicas,
                                         const std::string& cpu,
                                         const std::string& kind = "Deployment") {
  nlohmann::json workload = DaemonSetManifest(name, cpu);
  workload["kind"] = kind;
  if (kind != "DaemonSet") workload["spec"]["replicas"] = replicas;
  return workload;
}

// A patch that keeps the pods of an app apart over a topology.
inline std::string ApartOver(const std::string& key, const std::string& app) {
  return absl::StrCat(
      R"({"spec": {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [)",
      R"({"topologyKey": ")", key, R"(", "labelSelector": {"matchLabels": {"app": ")", app,
      "\"}}}]}}}}");
}

// A patch that spreads the pods of an app over a topology.
inline std::string SpreadOver(const std::string& key, const std::string& app) {
  return absl::StrCat(
      R"({"spec": {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": ")", key,
      R"(", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"app": ")", app,
      "\"}}}]}}");
}

// An entry of a node-group file, whose nodes are those of NodeManifest.
inline nlohmann::json GroupManifest(const std::string& name, int cpus,
                                    const std::string& zone = "a") {
  return {{"name", name},
          {"minSize", 0},
          {"maxSize", 100},
          {"nodeSelector", {{"pool", name}}},
          {"template", NodeManifest("template", name, cpus, zone)}};
}

// Where an API server keeps the object.
inline std::string CollectionOf(const nlohmann::json& object) {
  const std::string version = object["apiVersion"];
  const std::string name_space = object["metadata"].value("namespace", "");
  const std::string kind = absl::AsciiStrToLower(object.value("kind", ""));
  return absl::StrCat(version == "v1" ? "/api/" : "/apis/", version,
                      name_space.empty() ? "" : "/namespaces/", name_space, "/", kind,
                      kind.ends_with('s') ? "es" : "s");
}
inline std::string PathOf(const nlohmann::json& object) {
  return CollectionOf(object) + "/" + object["metadata"].value("name", "");
}

inline std::string DumpOf(const std::vector<nlohmann::json>& objects) {
  return nlohmann::json{{"apiVersion", "v1"}, {"items", objects}, {"kind", "List"}}.dump();
}

}  // namespace plimsoll::test
