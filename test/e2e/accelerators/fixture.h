#pragma once

#include <map>

#include "test/e2e/what_if/fixture.h"

namespace plimsoll::test {

// A dump with the class "gpu", of the driver gpu.example.com.
class AcceleratorTest : public WhatIfTest {
 protected:
  AcceleratorTest() {
    cluster_.push_back(Resource("DeviceClass", "gpu", R"({"spec": {"selectors": [
        {"cel": {"expression": "device.driver == 'gpu.example.com'"}}]}})"));
    cluster_.push_back(Template("one", 1));
    cluster_.push_back(Template("two", 2));
  }

  static json Resource(const std::string& kind, const std::string& name, const std::string& patch) {
    return Object("resource.k8s.io/v1", kind, name, patch);
  }
  // Devices "gpu-0" and so on, each with its `index`. Without a node, all nodes reach them.
  static json Slice(const std::string& node, int devices) {
    json slice =
        Resource("ResourceSlice", "of-" + node, R"({"spec": {"driver": "gpu.example.com"}})");
    slice["spec"]["pool"] = {
        {"name", "pool-" + node}, {"generation", 1}, {"resourceSliceCount", 1}};
    slice["spec"].update(node.empty() ? json{{"allNodes", true}} : json{{"nodeName", node}});
    for (int i = 0; i < devices; ++i) {
      slice["spec"]["devices"].push_back(
          {{"name", absl::StrCat("gpu-", i)}, {"attributes", {{"index", {{"int", i}}}}}});
    }
    return slice;
  }
  static json Request(const std::string& name, int count, const std::string& selector = "") {
    json request = {{"name", name}, {"exactly", {{"deviceClassName", "gpu"}, {"count", count}}}};
    if (!selector.empty())
      request["exactly"]["selectors"].push_back({{"cel", {{"expression", selector}}}});
    return request;
  }
  static json Template(const std::string& name, int count, const std::string& selector = "") {
    json claim = Resource("ResourceClaimTemplate", name, "{}");
    claim["spec"]["spec"]["devices"]["requests"].push_back(Request("gpu", count, selector));
    return claim;
  }
  static json Claiming(const std::string& name, int replicas, const std::string& claim_template,
                       const std::string& kind = "Deployment") {
    json workload = ControllerManifest(name, replicas, "1", kind);
    workload["spec"]["template"]["spec"]["resourceClaims"].push_back(
        {{"name", "gpu"}, {"resourceClaimTemplateName", claim_template}});
    return workload;
  }
  // One of the node's devices, for these pods.
  static json Allocated(const std::string& name, const std::string& node, int device,
                        const std::vector<std::string>& pods) {
    json claim = Resource("ResourceClaim", name, "{}");
    claim["spec"]["devices"]["requests"].push_back(Request("gpu", 1));
    json& allocation = claim["status"]["allocation"];
    allocation["devices"]["results"].push_back({{"driver", "gpu.example.com"},
                                                {"pool", "pool-" + node},
                                                {"device", absl::StrCat("gpu-", device)}});
    if (!node.empty()) {
      const json by_name = {{"key", "metadata.name"}, {"operator", "In"}, {"values", {node}}};
      allocation["nodeSelector"]["nodeSelectorTerms"][0]["matchFields"].push_back(by_name);
    }
    for (const std::string& pod : pods)
      claim["status"]["reservedFor"].push_back({{"resource", "pods"}, {"name", pod}});
    return claim;
  }

  void AddGpuNodes(const std::vector<std::string>& names, int devices, int cpus = 16) {
    AddNodes(names, cpus);
    for (const std::string& name : names) cluster_.push_back(Slice(name, devices));
  }
  // A Deployment with a pod on each of `nodes`, which has the first free device there.
  void AddUsingGpus(const std::string& name, const std::vector<std::string>& nodes,
                    const std::string& pod_patch = "{}") {
    AddRunning(Claiming(name, static_cast<int>(nodes.size()), "one"), nodes, pod_patch);
    for (size_t i = 0; i < nodes.size(); ++i) {
      const std::string pod = absl::StrCat(name, "-", i);
      if (nodes[i].empty()) continue;
      cluster_.push_back(With(
          Allocated(pod + "-gpu", nodes[i], used_[nodes[i]]++, {pod}),
          R"({"metadata": {"annotations": {"resource.kubernetes.io/pod-claim-name": "gpu"}}})"));
    }
  }

  json Fit(const std::vector<json>& files, const Arguments& flags = {}) const {
    return Ask(Arguments{"fit", "-f-"} + flags, files);
  }
  json Plan(const std::string& command, const std::vector<json>& groups,
            const Arguments& flags = {}, const std::vector<json>& files = {}) const {
    const std::string file = dir_.Write("groups.json", json{{"nodeGroups", groups}}.dump());
    return Ask(Arguments{command, "--node-groups", file} + flags, files);
  }

 private:
  std::map<std::string, int> used_;
};

}  // namespace plimsoll::test
