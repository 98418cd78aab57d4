// The kinds whose pods are placed in groups.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "kube/convert/workloads.h"
#include "kube/kinds/arithmetic.h"
#include "kube/kinds/pod_edits.h"

namespace plimsoll::kube {
namespace {

using Part = CountedWorkload::Part;

constexpr const char* kGroupKeyLabel = "leaderworkerset.sigs.k8s.io/group-key";
constexpr const char* kSubgroupKeyLabel = "leaderworkerset.sigs.k8s.io/subgroup-key";
constexpr const char* kWorkerIndexLabel = "leaderworkerset.sigs.k8s.io/worker-index";
constexpr const char* kJobKeyLabel = "jobset.sigs.k8s.io/job-key";
constexpr const char* kExclusiveJobs = "alpha.jobset.sigs.k8s.io/exclusive-topology";

// The real webhooks label each group with a hash of its own. Here all new groups that want a domain
// to themselves have one value, so anti-affinity keeps them from every other group, and their gangs
// keep them from each other.
constexpr const char* kNewExclusiveGroup = "new-exclusive";
constexpr const char* kNewGroup = "new";

struct Exclusivity {
  // The label that tells groups apart.
  std::string label;
  // Empty if groups may share domains.
  std::string topology_key;
  // Empty if it holds across all namespaces.
  std::string name_space;

  // The parts that have the same `gang` form a group together, with `pods` of this one.
  void Apply(const std::string& gang, int64_t pods, Part& part) const {
    k8s::PodTemplateSpec& pod = *part.workload.mutable_pod_template();
    (*pod.mutable_metadata()->mutable_labels())[label] =
        topology_key.empty() ? kNewGroup : kNewExclusiveGroup;
    if (topology_key.empty()) return;
    v1::Gang& added = *part.workload.add_gangs();
    added.set_name(gang);
    added.add_topology_keys(topology_key);
    added.set_pods(static_cast<int32_t>(pods));
    added.set_exclusive_among(absl::StrCat(label, " ", name_space));

    k8s::Affinity::ToPods::Term& term = AddAntiAffinity(topology_key, *pod.mutable_spec());
    if (name_space.empty()) term.mutable_namespace_selector();
    k8s::Requirement& any = *term.mutable_label_selector()->add_match_expressions();
    any.set_key(label);
    any.set_operator_("Exists");
    k8s::Requirement& other = *term.mutable_label_selector()->add_match_expressions();
    other.set_key(label);
    other.set_operator_("NotIn");
    other.add_values(kNewExclusiveGroup);
  }
};

// The leader is in the first subgroup: on top of its size if the workers divide evenly, and else as
// one of it. So the workers beside the leader become a part of their own.
void FormSubgroups(ObjectReader& reader, const Exclusivity& group, const Exclusivity& subgroup) {
  std::vector<Part>& parts = reader.out.parts;
  const Field policy = reader.spec()["leaderWorkerTemplate.subGroupPolicy"];
  const Field stated = reader.Required(reader.Follow(policy, "subGroupSize"));
  const int64_t size = reader.Count(stated, 1);
  const int64_t workers = parts[1].workload.replicas();
  const bool has_leader = policy["subGroupPolicyType"].text() != "LeaderExcluded";
  if (size == 0 || (workers % size != 0 && (!has_leader || (workers + 1) % size != 0)))
    return reader.Fail(stated, "must divide the workers, or the group with its leader");
  const int64_t beside_leader = workers % size == 0 ? std::min(size, workers) : size - 1;

  parts.push_back(parts[1]);
  parts[1].role = "worker beside the leader";
  parts[1].workload.set_replicas(has_leader ? static_cast<int32_t>(beside_leader) : 0);
  parts[2].workload.set_replicas(parts[2].workload.replicas() - parts[1].workload.replicas());
  for (Part& part : parts) group.Apply("group", part.workload.replicas(), part);
  if (has_leader) subgroup.Apply("first subgroup", 1, parts[0]);
  subgroup.Apply("first subgroup", beside_leader, parts[1]);
  subgroup.Apply("", size, parts[2]);
}

// `places` are the replicated jobs, and `annotations` the JobSet's.
void FormJobs(ObjectReader& reader, const std::vector<Field>& places, LabelMap annotations,
              ObjectReader& source) {
  for (size_t i = 0; i < places.size(); ++i) {
    Part& part = reader.out.parts[i];
    LabelMap own = source.Texts(places[i]["template.metadata.annotations"]);
    own.insert(annotations.begin(), annotations.end());
    const int64_t jobs = source.Count(places[i]["replicas"], 1);
    const int64_t per_job = part.workload.replicas() / std::max<int64_t>(jobs, 1);
    if (own.contains("alpha.jobset.sigs.k8s.io/node-selector"))
      reader.not_modelled.insert("the nodes that are labelled for each Job (node-selector)");
    Exclusivity{kJobKeyLabel, own[kExclusiveJobs]}.Apply("", per_job, part);

    // For Kueue, a slice of a JobSet is one Job unless it has a size.
    auto& of_pod = *part.workload.mutable_pod_template()->mutable_metadata()->mutable_annotations();
    if (of_pod.contains(absl::StrCat(kPodSetPrefix, "slice-required-topology")))
      of_pod.insert({absl::StrCat(kPodSetPrefix, "slice-size"), absl::StrCat(per_job)});
    for (const Field& earlier : source.Items(places[i]["dependsOn"])) {
      if (earlier["status"].text() == "Complete")
        reader.not_modelled.insert("that some Jobs end before others start (dependsOn)");
    }
  }
}

// Sets the number and the resources of the trainer's pods. With MPI the trainer is the launcher,
// and the nodes are a Job beside it.
void SizeTrainer(ObjectReader& reader, const std::vector<Field>& places, ObjectReader& runtime) {
  const Field policy = runtime.spec()["mlPolicy"];
  const Field stated = reader.Follow(reader.spec(), "trainer.numNodes");
  const int64_t nodes = reader.Count(stated, runtime.Count(policy["numNodes"], 1));
  const bool is_mpi = policy["mpi"].is_set();
  const bool launcher_is_node = runtime.Truth(policy["mpi.runLauncherAsNode"]);
  k8s::ResourceRequirements resources;
  reader.Into(reader.Follow(reader.spec(), "trainer.resourcesPerNode"), resources);
  bool has_nodes = false;
  for (size_t i = 0; i < places.size(); ++i) {
    Part& part = reader.out.parts[i];
    const bool is_trainer = places[i]["template.metadata.labels"]
                                .Key("trainer.kubeflow.org/trainjob-ancestor-step")
                                .text() == "trainer";
    const bool is_node = is_mpi ? part.role == "node" : is_trainer;
    has_nodes |= is_node;
    if (is_node) {
      const int64_t per_job = launcher_is_node ? std::max<int64_t>(nodes - 1, 1) : nodes;
      part.workload.set_replicas(
          reader.Limited(stated, per_job * runtime.Count(places[i]["replicas"], 1)));
    }
    if (!is_trainer && !(is_node && launcher_is_node)) continue;
    for (k8s::Container& each :
         *part.workload.mutable_pod_template()->mutable_spec()->mutable_containers()) {
      if (each.name() == "node") each.mutable_resources()->MergeFrom(resources);
    }
  }
  if (!has_nodes && reader.spec()["trainer"].is_set())
    reader.not_modelled.insert(
        "spec.trainer, since no Job of the runtime is labelled as the trainer");
}

void PatchJob(ObjectReader& reader, const Field& job, const k8s::PodTemplateSpec& patch) {
  const auto part = std::ranges::find(reader.out.parts, reader.Text(job), &Part::role);
  if (part == reader.out.parts.end()) return reader.Fail(job, "is no Job of the runtime");
  MergePod(patch, *part->workload.mutable_pod_template());
}

// Returns the annotations that the patches give the JobSet.
LabelMap PatchRuntime(ObjectReader& reader) {
  for (const Field& each : reader.Items(reader.Follow(reader.spec(), "podTemplateOverrides"))) {
    k8s::PodTemplateSpec patch;
    reader.Into(each, patch);
    for (const Field& job : reader.Items(each["targetJobs"])) PatchJob(reader, job["name"], patch);
  }
  if (reader.spec()["podSpecOverrides"].is_set()) reader.not_modelled.insert("podSpecOverrides");
  LabelMap annotations = reader.Texts(reader.spec()["annotations"]);
  for (const Field& each : reader.Items(reader.Follow(reader.spec(), "runtimePatches"))) {
    const Field set = each["trainingRuntimeSpec.template"];
    for (const auto& [key, value] : reader.Texts(set["metadata.annotations"]))
      annotations[key] = value;
    for (const Field& job : reader.Items(set["spec.replicatedJobs"])) {
      k8s::PodTemplateSpec patch;
      reader.Into(job["template.spec.template"], patch);
      PatchJob(reader, job["name"], patch);
      if (job["template.metadata.annotations"].Key(kExclusiveJobs).is_set())
        reader.not_modelled.insert("an exclusive topology that a patch gives to one Job");
    }
  }
  return annotations;
}

}  // namespace

void ReadLeaderWorkerSet(ObjectReader& reader) {
  reader.ReadParts();
  std::vector<Part>& parts = reader.out.parts;
  if (!reader.status().ok() || parts.empty()) return;
  LabelMap annotations = reader.Texts(reader.root()["metadata.annotations"]);
  const Exclusivity group{kGroupKeyLabel,
                          annotations["leaderworkerset.sigs.k8s.io/exclusive-topology"],
                          reader.out.name_space};
  const Exclusivity subgroup{kSubgroupKeyLabel,
                             annotations["leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology"],
                             reader.out.name_space};
  if (!subgroup.topology_key.empty()) return FormSubgroups(reader, group, subgroup);

  // With one template a group is one pod set, unless a rule tells the leader from the rest.
  if (parts[0].written == parts[1].written &&
      parts[1].workload.pod_template().spec().SerializeAsString().find(kWorkerIndexLabel) ==
          std::string::npos) {
    parts[0].workload = parts[1].workload;
    parts[0].workload.set_replicas(parts[1].workload.replicas() + 1);
    parts[0].role.clear();
    parts.pop_back();
  }
  for (Part& part : parts) group.Apply("group", part.workload.replicas(), part);
}

void ReadJobSet(ObjectReader& reader) {
  const std::vector<Field> places = reader.ReadParts();
  FormJobs(reader, places, reader.Texts(reader.root()["metadata.annotations"]), reader);
}

void ReadTrainJob(ObjectReader& reader) {
  const Field reference = reader.Required(reader.Follow(reader.spec(), "runtimeRef"));
  std::string kind = reader.Text(reference["kind"]);
  if (kind.empty()) kind = "ClusterTrainingRuntime";
  if (kind != "ClusterTrainingRuntime" && kind != "TrainingRuntime")
    reader.Fail(reference["kind"], "must be ClusterTrainingRuntime or TrainingRuntime");
  const std::optional<KeptObject> object = reader.Referred(
      reference, {"trainer.kubeflow.org", kind}, /*is_namespaced=*/kind == "TrainingRuntime");
  if (!object) return;
  ObjectReader runtime(*object, reader.entry(), reader.table(), reader.others());
  // Its JobSet is named after the TrainJob.
  runtime.out.name = reader.out.name;
  const std::vector<Field> places = runtime.ReadParts();
  reader.TakeFrom(runtime);
  reader.out.parts = std::move(runtime.out.parts);
  SizeTrainer(reader, places, runtime);
  LabelMap annotations = PatchRuntime(reader);
  annotations.merge(runtime.Texts(runtime.spec()["template.metadata.annotations"]));
  FormJobs(reader, places, annotations, runtime);
  if (runtime.spec()["podGroupPolicy"].is_set())
    reader.not_modelled.insert("gang scheduling (podGroupPolicy)");
  reader.TakeFrom(runtime);
}

void ReadVolcanoJob(ObjectReader& reader) {
  reader.ReadParts();
  const std::string scheduler = reader.Text(reader.spec()["schedulerName"]);
  const std::string priority = reader.Text(reader.spec()["priorityClassName"]);
  int64_t pods = 0;
  for (Part& part : reader.out.parts) {
    k8s::PodSpec& pod = *part.workload.mutable_pod_template()->mutable_spec();
    if (pod.scheduler_name().empty())
      pod.set_scheduler_name(scheduler.empty() ? "volcano" : scheduler);
    if (pod.priority_class_name().empty() && !priority.empty())
      pod.set_priority_class_name(priority);
    pods += part.workload.replicas();
  }
  const Field least = reader.spec()["minAvailable"];
  if (const int64_t enough = reader.Count(least, pods); enough > 0 && enough < pods) {
    reader.Tell(
        Remark::Weight::kNote, least,
        absl::StrCat("it can start with ", enough, " pods, but all ", pods, " are counted"));
  }
}

}  // namespace plimsoll::kube
