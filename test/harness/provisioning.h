// Plays Kueue's part: ProvisioningRequests, their templates and their pods.
#pragma once

#include <map>
#include <string>

#include "test/harness/control_plane.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {

inline constexpr const char* kRequests =
    "/apis/autoscaling.x-k8s.io/v1/namespaces/default/provisioningrequests";
inline constexpr const char* kCheckCapacity = "check-capacity.autoscaling.x-k8s.io";
inline constexpr const char* kAtomic = "best-effort-atomic-scale-up.autoscaling.x-k8s.io";

// It has no limits on the spec, so that a test can make bad requests.
inline void InstallProvisioningRequests(ControlPlane& cluster) {
  cluster.Create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", R"(
metadata: {name: provisioningrequests.autoscaling.x-k8s.io}
spec:
  group: autoscaling.x-k8s.io
  scope: Namespaced
  names: {kind: ProvisioningRequest, plural: provisioningrequests}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
          status:
            type: object
            properties:
              provisioningClassDetails: {type: object, additionalProperties: {type: string}}
              conditions:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type: {type: string}
                    status: {type: string, enum: ["True", "False"]}
                    reason: {type: string, minLength: 1}
                    message: {type: string}
                    observedGeneration: {type: integer}
                    lastTransitionTime: {type: string, format: date-time})");
  Eventually([&] { return cluster.Request("GET", kRequests).status == 200; });
}

// A pod with that CPU and no owner, which consumes the request.
inline nlohmann::json ConsumerOf(const std::string& request, const std::string& name,
                                 const std::string& cpu) {
  nlohmann::json pod = With(PodManifest(name, request, cpu),
                            R"({"status": null, "metadata": {"ownerReferences": null}})");
  pod["metadata"]["annotations"]["autoscaling.x-k8s.io/consume-provisioning-request"] = request;
  return pod;
}

// `patch` is for the pod.
inline void CreateTemplate(ControlPlane& cluster, const std::string& name, const std::string& cpu,
                           const std::string& patch = "{}") {
  const nlohmann::json pod = With({{"spec", PodManifest(name, name, cpu)["spec"]}}, patch);
  cluster.Create("/api/v1/namespaces/default/podtemplates",
                 nlohmann::json{{"metadata", {{"name", name}}}, {"template", pod}}.dump());
}

// `counts` are by template.
inline nlohmann::json RequestManifest(const std::string& name,
                                      const std::map<std::string, int64_t>& counts,
                                      const std::string& class_name = kCheckCapacity) {
  nlohmann::json request = {{"apiVersion", "autoscaling.x-k8s.io/v1"},
                            {"kind", "ProvisioningRequest"},
                            {"metadata", {{"name", name}}},
                            {"spec", {{"provisioningClassName", class_name}}}};
  for (const auto& [pod_template, count] : counts)
    request["spec"]["podSets"].push_back(
        {{"count", count}, {"podTemplateRef", {{"name", pod_template}}}});
  return request;
}

// As "STATUS REASON: MESSAGE", or "".
inline std::string ConditionIn(const nlohmann::json& request, const std::string& type) {
  for (const nlohmann::json& each :
       request.value("/status/conditions"_json_pointer, nlohmann::json::array())) {
    if (each["type"] == type)
      return absl::StrCat(each.value("status", ""), " ", each.value("reason", ""), ": ",
                          each.value("message", ""));
  }
  return "";
}

}  // namespace plimsoll::test
