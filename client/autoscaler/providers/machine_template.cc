#include "client/autoscaler/providers/machine_template.h"

#include <cstdlib>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"
#include "kube/files/bind.h"

namespace plimsoll::autoscaler {
namespace {

using kube::ApiJson;

std::string CapacityAnnotation(const ApiJson& scalable, const char* name) {
  const std::string key = absl::StrCat("capacity.cluster-autoscaler.kubernetes.io/", name);
  return kube::TextAt(scalable, {"metadata", "annotations", key.c_str()});
}

std::pair<std::string, std::string> CutAt(char mark, absl::string_view text) {
  return absl::StrSplit(absl::StripAsciiWhitespace(text), absl::MaxSplits(mark, 1));
}

ApiJson CapacityOf(const ApiJson& scalable, const ApiJson& infrastructure) {
  ApiJson capacity = kube::At(infrastructure, {"status", "capacity"});
  if (!capacity.is_object()) capacity = ApiJson::object();
  for (const auto& [name, resource] : std::map<const char*, std::string>{
           {"cpu", "cpu"},
           {"memory", "memory"},
           {"ephemeral-disk", "ephemeral-storage"},
           {"maxPods", "pods"},
           {"gpu-count", CapacityAnnotation(scalable, "gpu-type")}}) {
    const std::string amount = CapacityAnnotation(scalable, name);
    if (!resource.empty() && !amount.empty() && amount != "0") capacity[resource] = amount;
  }
  return capacity;
}

// Cluster API copies only these from a Machine to its node.
bool ReachesNode(absl::string_view label) {
  const std::string domain = "." + CutAt('/', label).first;
  return domain == ".node-role.kubernetes.io" ||
         absl::EndsWith(domain, ".node-restriction.kubernetes.io") ||
         absl::EndsWith(domain, ".node.cluster.x-k8s.io");
}

ApiJson LabelsOf(const ApiJson& scalable, const ApiJson& infrastructure) {
  ApiJson labels = ApiJson::object();
  if (const char* arch = std::getenv("CAPI_SCALE_ZERO_DEFAULT_ARCH"); arch != nullptr && *arch != 0)
    labels["kubernetes.io/arch"] = arch;
  for (const auto& [label, field] : {std::pair("kubernetes.io/arch", "architecture"),
                                     std::pair("kubernetes.io/os", "operatingSystem")}) {
    const std::string value = kube::TextAt(infrastructure, {"status", "nodeInfo", field});
    if (!value.empty()) labels[label] = value;
  }
  for (const auto& label : kube::At(scalable, {"spec", "template", "metadata", "labels"}).items()) {
    if (ReachesNode(label.key())) labels[label.key()] = label.value();
  }
  for (const absl::string_view text :
       absl::StrSplit(CapacityAnnotation(scalable, "labels"), ',', absl::SkipWhitespace())) {
    const auto [key, value] = CutAt('=', text);
    labels[key] = value;
  }
  return labels;
}

ApiJson TaintsOf(const ApiJson& scalable) {
  ApiJson::array_t taints = kube::ItemsAt(scalable, {"spec", "template", "spec", "taints"});
  for (const absl::string_view text :
       absl::StrSplit(CapacityAnnotation(scalable, "taints"), ',', absl::SkipWhitespace())) {
    const auto [pair, effect] = CutAt(':', text);
    const auto [key, value] = CutAt('=', pair);
    const ApiJson taint = {{"key", key}, {"value", value}, {"effect", effect}};
    std::erase_if(taints, [&](const ApiJson& other) {
      return kube::At(other, {"key"}) == taint["key"] &&
             kube::At(other, {"effect"}) == taint["effect"];
    });
    taints.push_back(taint);
  }
  return taints;
}

}  // namespace

absl::StatusOr<std::optional<k8s::Node>> TemplateNodeOf(const ApiJson& scalable,
                                                        const ApiJson& infrastructure) {
  const ApiJson capacity = CapacityOf(scalable, infrastructure);
  if (!capacity.contains("cpu") || !capacity.contains("memory")) return std::nullopt;
  k8s::Node node;
  PLIMSOLL_RETURN_IF_ERROR(
      kube::BindJson({{"metadata", {{"labels", LabelsOf(scalable, infrastructure)}}},
                      {"spec", {{"taints", TaintsOf(scalable)}}},
                      {"status", {{"capacity", capacity}}}},
                     node));
  return node;
}

// As Cluster Autoscaler does, it gives them only the attribute that NVIDIA's class selects by.
std::optional<k8s::ResourceSlice> TemplateSliceOf(const ApiJson& scalable) {
  constexpr int kMostInSlice = 128;
  k8s::ResourceSlice slice;
  slice.mutable_spec()->set_driver(CapacityAnnotation(scalable, "dra-driver"));
  int gpus = 0;
  if (slice.spec().driver().empty() ||
      !absl::SimpleAtoi(CapacityAnnotation(scalable, "gpu-count"), &gpus) || gpus <= 0)
    return std::nullopt;
  for (int i = 0; i < std::min(gpus, kMostInSlice); ++i) {
    k8s::Device& device = *slice.mutable_spec()->add_devices();
    device.set_name(absl::StrCat("gpu-", i));
    (*device.mutable_attributes())["type"].set_string_value("gpu");
  }
  return slice;
}

}  // namespace plimsoll::autoscaler
