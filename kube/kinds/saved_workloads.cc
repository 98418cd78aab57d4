#include "kube/kinds/saved_workloads.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/kinds/field_reader.h"
#include "kube/kinds/read_workload.h"

namespace plimsoll::kube {
namespace {

Json SavedFormOf(const KeptObject& object, const absl::StatusOr<CountedWorkload>& workload) {
  Json saved = {{"apiVersion", "plimsoll/v1"},
                {"kind", kSavedWorkloadKind},
                {"metadata", {{"name", object.name}, {"namespace", object.name_space}}},
                {"of", {{"group", object.type.group}, {"kind", object.type.kind}}}};
  if (!workload.ok()) {
    absl::string_view why = workload.status().message();
    // That line is of another file.
    if (absl::StartsWith(why, "line ")) why.remove_prefix(why.find(": ") + 2);
    saved["error"] = std::string(why);
    return saved;
  }
  saved["replicas"] = workload->replicas;
  if (workload->is_whole) saved["whole"] = true;
  for (const auto& [key, text] :
       {std::pair("unit", workload->unit), std::pair("scaledRole", workload->scaled_role),
        std::pair("estimate", workload->estimate)}) {
    if (!text.empty()) saved[key] = text;
  }
  if (const auto& steers = workload->steers) {
    saved["steers"] = {{"group", steers->type.group}, {"kind", steers->type.kind},
                       {"name", steers->name},        {"min", steers->min},
                       {"max", steers->max},          {"autoscaler", steers->autoscaler}};
  }
  for (const CountedWorkload::Part& part : workload->parts) {
    saved["parts"].push_back(
        {{"role", part.role}, {"labels", part.identity}, {"pods", ToManifest(part.workload)}});
  }
  return saved;
}

Json SavedTopology(const KeptObject& object) {
  Json levels = Json::array();
  for (const YamlNode* level : object.body->At("spec").At("levels").items)
    levels.push_back({{"nodeLabel", std::string(level->TextOf("nodeLabel"))}});
  return {{"apiVersion", "kueue.x-k8s.io/v1beta2"},
          {"kind", "Topology"},
          {"metadata", {{"name", object.name}}},
          {"spec", {{"levels", levels}}}};
}

}  // namespace

SavedWorkloads SaveWorkloads(const KindTable& table, ObjectSource& cluster) {
  SavedWorkloads saved;
  const auto list = [&](const GroupKind& type) {
    absl::StatusOr<std::vector<KeptObject>> found = cluster.List({type});
    if (!found.ok()) {
      saved.warnings.push_back(
          absl::StrCat("the snapshot has no ", FullNameOf(type), ": ", found.status().message()));
    }
    return std::move(found).value_or(std::vector<KeptObject>());
  };
  for (const KindEntry& entry : table.entries()) {
    for (KeptObject& object : list(entry.type)) {
      if (object.name_space.empty()) object.name_space = "default";
      Remarks remarks;
      saved.manifests.push_back(
          SavedFormOf(object, ReadCustomWorkload(object, table, cluster, remarks)));
      saved.objects.push_back(std::move(object));
    }
  }
  for (const KeptObject& object : list({"kueue.x-k8s.io", "Topology"}))
    saved.manifests.push_back(SavedTopology(object));
  return saved;
}

absl::StatusOr<CountedWorkload> ReadSavedWorkload(const KeptObject& object) {
  FieldReader reader(object.manifest().Title(), /*is_applied=*/false);
  const Field saved(*object.body);
  if (saved["error"].is_set())
    return absl::FailedPreconditionError(
        absl::StrCat("when the snapshot was saved: ", saved["error"].text()));
  const auto number = [&](const Field& field) {
    return static_cast<int32_t>(reader.Count(field, 0));
  };
  CountedWorkload workload{.type = object.type,
                           .name_space = object.name_space,
                           .name = object.name,
                           .unit = reader.Text(saved["unit"]),
                           .is_whole = reader.Truth(saved["whole"]),
                           .replicas = number(saved["replicas"]),
                           .scaled_role = reader.Text(saved["scaledRole"]),
                           .estimate = reader.Text(saved["estimate"])};
  if (const Field steers = saved["steers"]; steers.is_set()) {
    workload.steers = {{reader.Text(steers["group"]), reader.Text(steers["kind"])},
                       reader.Text(steers["name"]),
                       number(steers["min"]),
                       number(steers["max"]),
                       reader.Text(steers["autoscaler"])};
  }
  for (const Field& each : reader.Items(saved["parts"])) {
    CountedWorkload::Part& part = workload.parts.emplace_back();
    part.role = reader.Text(each["role"]);
    part.identity = reader.Texts(each["labels"]);
    reader.Into(each["pods"], part.workload);
    if (part.workload.replicas() <= 0 || (workload.unit.empty() && part.workload.replicas() > 1))
      reader.Fail(each["pods.replicas"], "is out of range");
  }
  PLIMSOLL_RETURN_IF_ERROR(reader.status());
  return workload;
}

}  // namespace plimsoll::kube
