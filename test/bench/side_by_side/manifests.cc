#include "test/bench/side_by_side/manifests.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

namespace plimsoll::bench {
namespace {

std::string JsonOf(const Labels& labels) {
  return absl::StrCat(R"({")", absl::StrJoin(labels, R"(", ")", absl::PairFormatter(R"(": ")")),
                      R"("})");
}

std::string ContainerOf(const PodPlan& pod) {
  return absl::Substitute(R"({"name": "app", "image": "registry.invalid/$0:1.0.0",
    "args": ["--listen=:8080", "--log-format=json"],
    "env": [{"name": "SERVICE_NAME", "value": "$0"}, {"name": "LOG_LEVEL", "value": "info"},
            {"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
    "ports": [{"name": "http", "containerPort": 8080}],
    "readinessProbe": {"httpGet": {"path": "/readyz", "port": "http"}},
    "resources": {"requests": {"cpu": "$1m", "memory": "$2Mi"}, "limits": {"memory": "$2Mi"}},
    "volumeMounts": [{"name": "data", "mountPath": "/data"}]})",
                          pod.app, pod.millicores, pod.mebibytes);
}

}  // namespace

std::string ManifestOf(const NodePlan& node) {
  return absl::Substitute(
      R"({"metadata": {"name": "$0", "labels": $1}, "spec": {"taints": [$2]},
          "status": {"capacity": {"cpu": "$3m", "memory": "$4Mi", "pods": "$5",
                                  "ephemeral-storage": "200Gi"}}})",
      node.name, JsonOf(node.labels),
      node.tainted ? R"({"key": "dedicated", "value": "batch", "effect": "NoSchedule"})" : "",
      node.millicores, node.mebibytes, node.pod_slots);
}

std::string ManifestOf(const PodPlan& pod) {
  const std::string affinity = absl::Substitute(
      R"({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
          {"topologyKey": "$0", "labelSelector": {"matchLabels": $1}}]}})",
      kHostLabel, JsonOf({{kAppLabel, pod.app}}));
  return absl::Substitute(
      R"({"metadata": {"name": "$0", "labels": $1, "annotations": {"prometheus.io/port": "8080"}},
          "spec": {"nodeName": "$2", "affinity": $3, "containers": [$4],
                   "volumes": [{"name": "data", "emptyDir": {}}]}})",
      pod.name, JsonOf(pod.labels), pod.node, pod.one_per_node ? affinity : "null",
      ContainerOf(pod));
}

}  // namespace plimsoll::bench
