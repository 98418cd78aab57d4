#include "kube/kinds/headroom_file.h"

#include <set>

#include "absl/strings/numbers.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/resource_list.h"
#include "kube/convert/request_limits.h"
#include "kube/files/bind.h"
#include "kube/files/check_fields.h"
#include "kube/kinds/file_objects.h"
#include "kube/kinds/kueue.h"

namespace plimsoll::internal {
namespace {

using kube::CountedWorkload;

absl::StatusOr<CountedWorkload> ReadPodShape(const kube::Manifest& manifest) {
  const kube::YamlNode* spec = manifest.body.Find("spec");
  if (spec == nullptr) return kube::InManifest(manifest, absl::InvalidArgumentError("has no spec"));
  PLIMSOLL_RETURN_IF_ERROR(kube::RequireKeys(
      *spec, "a PodShape's spec", {"requests", "nodeSelector", "tolerations", "replicas"}));
  v1::Workload pod;
  pod.set_name(std::string(manifest.name()));
  pod.set_namespace_(std::string(manifest.name_space()));
  k8s::PodSpec& pod_spec = *pod.mutable_pod_template()->mutable_spec();
  for (const kube::YamlNode* toleration : spec->At("tolerations").items)
    PLIMSOLL_RETURN_IF_ERROR(kube::CheckFields(*toleration, *k8s::Toleration::descriptor()));
  PLIMSOLL_RETURN_IF_ERROR(kube::Bind(*spec, pod_spec));
  k8s::Container& container = *pod_spec.add_containers();
  container.set_name("main");
  k8s::ResourceRequirements& resources = *container.mutable_resources();
  PLIMSOLL_RETURN_IF_ERROR(kube::Bind(*spec, resources));
  for (const auto& [resource, amount] : resources.requests()) {
    // The API server takes these only with an equal limit.
    if (IsExtendedResource(resource) || IsHugePages(resource))
      (*resources.mutable_limits())[resource] = amount;
  }
  CountedWorkload shape = CountedWorkload::From(Kind::kPod, std::move(pod));
  shape.type = {manifest.group, manifest.kind};
  shape.replicas = 1;
  if (const kube::YamlNode* replicas = spec->Find("replicas");
      replicas != nullptr &&
      (!absl::SimpleAtoi(replicas->text, &shape.replicas) || shape.replicas < 0))
    return kube::ErrorAtLine(replicas->line, "replicas: must be a whole number, and not negative");
  return shape;
}

absl::Status CheckHeadroomEntries(const std::vector<CountedWorkload>& all) {
  constexpr size_t kMostEntries = 200;
  if (all.empty()) return absl::InvalidArgumentError("holds no PodShape or workload");
  PLIMSOLL_RETURN_IF_ERROR(kube::CheckLimit("the shapes and workloads", all.size(), kMostEntries));
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  for (const CountedWorkload& each : all) {
    const auto wrong = [&](const char* what) {
      return absl::InvalidArgumentError(each.Title() + what);
    };
    if (each.name.empty()) return wrong(" has no name");
    if (each.parts.empty() || each.is_daemon()) return wrong(" has no replicas to count");
    if (!seen.emplace(each.type.kind, each.name_space, each.name).second)
      return wrong(" is there twice");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<CountedWorkload>> LoadHeadroomFile(const std::string& path) {
  const std::string home = "default";
  std::vector<CountedWorkload> all;
  kube::WorkloadFiles files;
  kube::FileObjects custom(kube::KindTable::BuiltIn());
  files.take_first = [&](const kube::Manifest& manifest,
                         kube::Remarks& /*remarks*/) -> absl::StatusOr<bool> {
    if (manifest.group != "plimsoll") return custom.Take(manifest, files);
    if (manifest.kind != "PodShape")
      return kube::InManifest(manifest, absl::InvalidArgumentError("is not a PodShape"));
    PLIMSOLL_ASSIGN_OR_RETURN(all.emplace_back(), ReadPodShape(manifest));
    return true;
  };
  PLIMSOLL_RETURN_IF_ERROR(kube::LoadWorkloads(path, files));
  for (kube::WorkloadManifest& own : files.workloads)
    all.push_back(CountedWorkload::From(own.kind, std::move(own.workload)));
  kube::ObjectStore no_cluster;
  PLIMSOLL_ASSIGN_OR_RETURN(auto entries, custom.Read(home, no_cluster, files.remarks));
  for (auto& entry : entries) all.push_back(std::move(entry.workload));

  for (CountedWorkload& workload : all) {
    if (workload.name_space.empty()) workload.name_space = home;
    kube::ApplyKueueTopology(custom.source(), workload, files.remarks);
    for (CountedWorkload::Part& part : workload.parts) {
      part.workload.set_namespace_(workload.name_space);
      AddWhatComesWithIt(files, home, part.workload);
    }
  }
  for (const kube::Remark& remark : files.remarks) {
    if (remark.weight != kube::Remark::Weight::kNote)
      return absl::InvalidArgumentError(remark.text);
  }
  if (!files.skipped_kinds.empty())
    return absl::InvalidArgumentError(absl::StrCat(path, ": a ", *files.skipped_kinds.begin(),
                                                   " counts only once the cluster has it"));
  PLIMSOLL_RETURN_IF_ERROR(WithContext(path, CheckHeadroomEntries(all)));
  return all;
}

}  // namespace plimsoll::internal
