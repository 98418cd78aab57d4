// Knative's, KServe's and CloudNativePG's kinds. The sizes are those that each project ships with.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/resources/quantity.h"
#include "kube/kinds/arithmetic.h"
#include "kube/kinds/pod_edits.h"

namespace plimsoll::kube {
namespace {

// A default request gives way to a lower limit.
void AddKServeDefaults(k8s::Container& container) {
  k8s::ResourceRequirements& resources = *container.mutable_resources();
  const auto amount = [](const std::string& text) {
    return Quantity::Parse(text).value_or(Quantity());
  };
  for (const auto& [name, usual] : Amounts{{"cpu", "1"}, {"memory", "2Gi"}}) {
    const auto limit = resources.limits().find(name);
    const bool is_lower =
        limit != resources.limits().end() && amount(limit->second.string()) < amount(usual);
    if (!resources.requests().contains(name))
      (*resources.mutable_requests())[name].set_string(is_lower ? limit->second.string() : usual);
    const std::string& request = resources.requests().at(name).string();
    if (!resources.limits().contains(name))
      (*resources.mutable_limits())[name].set_string(amount(usual) < amount(request) ? request
                                                                                     : usual);
  }
}

// A component has a pod's fields among its own. Its model is under `model`, or a framework's name.
void BuildKServePod(ObjectReader& reader, const Field& component, k8s::PodTemplateSpec& pod) {
  k8s::PodSpec& spec = *pod.mutable_spec();
  reader.PartlyInto(component, spec);
  spec.clear_containers();
  for (const auto& [key, value] : reader.Entries(component)) {
    if (key == "workerSpec" || !value["resources"].is_set()) continue;
    reader.Into(value["resources"], *ContainerNamed("kserve-container", spec).mutable_resources());
  }
  const bool has_model = component["model"].is_set() || !component["containers"].is_set();
  if (has_model) ContainerNamed("kserve-container", spec);
  reader.Append(component["containers"], *spec.mutable_containers());
  if (!spec.containers().empty()) AddKServeDefaults(*spec.mutable_containers(0));
  for (const auto& [key, value] : reader.Texts(component["labels"]))
    pod.mutable_metadata()->mutable_labels()->insert({key, value});
}

void AddPostgresClaim(ObjectReader& reader, const std::string& name, const Field& storage,
                      v1::Workload& out) {
  if (!storage.is_set()) return;
  k8s::PersistentVolumeClaim& claim = *out.add_volume_claim_templates();
  claim.mutable_metadata()->set_name(name);
  k8s::PersistentVolumeClaim::Spec& spec = *claim.mutable_spec();
  reader.Into(storage["pvcTemplate"], spec);
  if (spec.access_modes().empty()) spec.add_access_modes("ReadWriteOnce");
  if (const Field stated = reader.Follow(storage, "storageClass"); stated.is_set())
    spec.set_storage_class_name(reader.Text(stated));
  if (const Field size = reader.Follow(storage, "size"); size.is_set())
    (*spec.mutable_resources()->mutable_requests())["storage"].set_string(reader.Text(size));
}

void AddPostgresAffinity(ObjectReader& reader, const Field& stated, CountedWorkload::Part& part) {
  k8s::PodSpec& pod = *part.workload.mutable_pod_template()->mutable_spec();
  for (const auto& [key, value] : reader.Texts(reader.Follow(stated, "nodeSelector")))
    (*pod.mutable_node_selector())[key] = value;
  reader.Append(reader.Follow(stated, "tolerations"), *pod.mutable_tolerations());
  k8s::Affinity& affinity = *pod.mutable_affinity();
  reader.Into(stated["nodeAffinity"], *affinity.mutable_node_affinity());
  reader.Into(stated["additionalPodAffinity"], *affinity.mutable_pod_affinity());
  reader.Into(stated["additionalPodAntiAffinity"], *affinity.mutable_pod_anti_affinity());
  const Field enabled = stated["enablePodAntiAffinity"];
  if (stated["podAntiAffinityType"].text() != "required" ||
      (enabled.is_set() && !reader.Truth(enabled)))
    return;
  const std::string key = reader.Text(stated["topologyKey"]);
  AddAntiAffinity(key.empty() ? "kubernetes.io/hostname" : key, pod)
      .mutable_label_selector()
      ->mutable_match_labels()
      ->insert(part.identity.begin(), part.identity.end());
}

}  // namespace

void ReadKnativeService(ObjectReader& reader) {
  reader.ReadParts();
  if (!reader.status().ok()) return;
  CountedWorkload::Part& part = reader.out.parts[0];
  SetResources(
      {{"cpu", "25m"}}, {},
      ContainerNamed("queue-proxy", *part.workload.mutable_pod_template()->mutable_spec()));
  // Pods of earlier revisions may have other templates.
  if (const absl::string_view latest = reader.root()["status.latestCreatedRevisionName"].text();
      !latest.empty())
    part.identity["serving.knative.dev/revision"] = std::string(latest);
  const Field annotations = reader.spec()["template.metadata.annotations"];
  const auto scale = [&](absl::string_view which, int64_t by_default) {
    const std::string stem = absl::StrCat("autoscaling.knative.dev/", which);
    return reader.Count(annotations.Key(stem + "-scale"),
                        reader.Count(annotations.Key(stem + "Scale"), by_default));
  };
  const int64_t first = std::max(scale("min", 0), scale("initial", 1));
  const int64_t most = scale("max", 0);
  reader.out.replicas = reader.Limited(annotations, most > 0 ? std::min(first, most) : first);
}

void ReadInferenceService(ObjectReader& reader) {
  reader.Required(reader.Follow(reader.spec(), "predictor"));
  const std::vector<Field> places = reader.ReadParts();
  if (!reader.status().ok()) return;
  CountedWorkload& out = reader.out;
  const int32_t predictors = out.parts[0].workload.replicas();
  for (size_t i = 0; i < places.size(); ++i) {
    v1::Workload& workload = out.parts[i].workload;
    BuildKServePod(reader, places[i], *workload.mutable_pod_template());
    // One that scales to zero needs a pod to serve.
    workload.set_replicas(std::max(workload.replicas(), 1));
  }
  if (const Field spec = places[0]["workerSpec"]; spec.is_set()) {
    const int64_t nodes = reader.Count(spec["pipelineParallelSize"], 1);
    // Labels do not tell the head's pod from a worker's.
    out.parts[0].identity.clear();
    CountedWorkload::Part workers{.role = "worker"};
    BuildKServePod(reader, spec, *workers.workload.mutable_pod_template());
    workers.workload.set_replicas(
        reader.Limited(spec, std::max<int64_t>(nodes - 1, 1) * out.parts[0].workload.replicas()));
    out.parts.push_back(std::move(workers));
  }
  if (out.parts.size() > 1) return;
  out.unit.clear();
  out.is_whole = false;
  out.replicas = predictors;
  out.parts[0].workload.set_replicas(1);
}

void ReadPostgresCluster(ObjectReader& reader) {
  reader.ReadParts();
  if (!reader.status().ok()) return;
  CountedWorkload::Part& part = reader.out.parts[0];
  const Field spec = reader.spec();
  k8s::PodSpec& pod = *part.workload.mutable_pod_template()->mutable_spec();
  pod.mutable_containers(0)->set_name("postgres");
  pod.set_priority_class_name(reader.Text(reader.Follow(spec, "priorityClassName")));
  pod.set_scheduler_name(reader.Text(spec["schedulerName"]));
  reader.Append(reader.Follow(spec, "topologySpreadConstraints"),
                *pod.mutable_topology_spread_constraints());
  for (const auto& [key, value] : reader.Texts(spec["inheritedMetadata.labels"]))
    part.workload.mutable_pod_template()->mutable_metadata()->mutable_labels()->insert(
        {key, value});
  AddPostgresAffinity(reader, reader.Follow(spec, "affinity"), part);
  AddPostgresClaim(reader, "pgdata", reader.Follow(spec, "storage"), part.workload);
  AddPostgresClaim(reader, "pg-wal", reader.Follow(spec, "walStorage"), part.workload);
  for (const Field& each : reader.Items(spec["tablespaces"]))
    AddPostgresClaim(reader, "tbs-" + reader.Text(each["name"]), each["storage"], part.workload);
}

}  // namespace plimsoll::kube
