#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"
#include "kube/files/documents.h"
#include "test/simulation/models.h"

namespace plimsoll::test {
namespace {

using kube::ApiJson;

constexpr const char* kMarkKey = "cluster.x-k8s.io/delete-machine";

ApiJson Owned(const std::string& name, const char* kind, const std::string& owner) {
  const ApiJson reference = {{"kind", kind}, {"name", owner}, {"controller", true}};
  return {{"metadata",
           {{"name", name},
            {"uid", name},
            {"namespace", "default"},
            {"ownerReferences", ApiJson::array({reference})}}}};
}

ApiJson DeploymentOf(const World::Group& group) {
  const std::string size = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-";
  const std::string capacity = "capacity.cluster-autoscaler.kubernetes.io/";
  ApiJson object = Owned(group.name, "Cluster", group.name);
  object["spec"] = {{"clusterName", group.name}, {"replicas", group.target}};
  object["metadata"]["annotations"] = {
      {size + "min-size", absl::StrCat(group.min_size)},
      {size + "max-size", absl::StrCat(World::kMaxSize)},
      {capacity + "cpu", absl::StrCat(group.pods_per_node)},
      {capacity + "memory", "16Gi"},
      {capacity + "gpu-type", "nvidia.com/gpu"},
      {capacity + "gpu-count", absl::StrCat(group.has_gpus ? group.pods_per_node : 0)},
      {capacity + "labels", "pool=" + group.Owner().name}};
  return object;
}

ApiJson MachineOf(const World::Group& group, const World::Machine& machine) {
  ApiJson object = Owned(machine.name, "MachineSet", group.name);
  object["spec"]["providerID"] = machine.ProviderId();
  if (machine.is_marked) object["metadata"]["annotations"][kMarkKey] = "plimsoll-autoscaler";
  if (machine.deleted_at)
    object["metadata"]["deletionTimestamp"] = kube::FormatTimestamp(*machine.deleted_at);
  if (machine.reports_failure) object["status"]["phase"] = "Failed";
  if (!machine.node.is_null()) object["status"]["nodeRef"]["name"] = machine.name;
  return object;
}

std::vector<ApiJson> ItemsOf(const World::Group& group, const std::string& resource,
                             const std::string& node) {
  std::vector<ApiJson> items;
  if (resource == "machinedeployments") items.push_back(DeploymentOf(group));
  if (resource == "machinesets")
    items.push_back(Owned(group.name, "MachineDeployment", group.name));
  if (resource == "clusters")
    items.emplace_back(Owned(group.name, "", ""))["spec"]["paused"] = group.is_paused;
  for (const World::Machine& machine : group.machines) {
    if (resource == "machines") items.push_back(MachineOf(group, machine));
  }
  for (const auto& [pod, home] : group.pods) {
    if (resource == "pods" && home == node) items.push_back(Owned(pod, "ReplicaSet", group.name));
  }
  return items;
}

class ApiModel final : public kube::JsonApi {
 public:
  explicit ApiModel(World& world) : world_(world) {}

  absl::StatusOr<ApiJson> Create(const std::string& path, const ApiJson& object) override {
    if (!path.ends_with("/eviction")) return object;
    return Write([&] {
      world_.Evict(kube::TextAt(object, {"metadata", "name"}));
      return absl::OkStatus();
    });
  }

  absl::StatusOr<ApiJson> Update(const std::string& path, const ApiJson& object) override {
    if (world_.Conflicts()) return absl::AbortedError("the object has been modified");
    return Write([&] {
      const auto [resource, name] = TargetOf(path);
      if (resource == "machinedeployments") {
        world_.SetTarget(world_.GroupNamed(name), object["spec"]["replicas"]);
        return absl::OkStatus();
      }
      const auto [group, machine] = world_.Find(name);
      if (machine == nullptr) return absl::NotFoundError(name);
      // The controller may have started to delete it since it was read.
      if (object["version"] != machine->deleted_at.has_value())
        return absl::AbortedError("the object has been modified");
      if (resource == "nodes") {
        (machine->node = object).erase("version");
      } else if (kube::At(object, {"metadata", "annotations", kMarkKey}).is_null()) {
        machine->is_marked = false;
      } else {
        world_.Mark(*group, *machine);
      }
      return absl::OkStatus();
    });
  }

 private:
  static std::pair<std::string, std::string> TargetOf(const std::string& path) {
    std::vector<std::string> parts = absl::StrSplit(path, '/');
    if (parts.back() == "scale") parts.pop_back();
    return {parts[parts.size() - 2], parts.back()};
  }

  absl::StatusOr<ApiJson> Write(absl::FunctionRef<absl::Status()> handle) {
    PLIMSOLL_RETURN_IF_ERROR(world_.Serve(/*is_write=*/true, handle));
    return ApiJson::object();
  }

  absl::StatusOr<ApiJson> Read(const std::string& path, const kube::Query& /*query*/) override {
    PLIMSOLL_RETURN_IF_ERROR(world_.Serve(/*is_write=*/false, absl::OkStatus));
    static const auto* const kDiscovery =
        new ApiJson(ApiJson::parse(R"({"versions": [{"version": "v1beta2"}],
        "resources": [{"kind": "Cluster", "name": "clusters"}, {"kind": "Machine", "name": "machines"},
        {"kind": "MachineSet", "name": "machinesets"}, {"kind": "MachineDeployment", "name": "machinedeployments"}]})"));
    const auto [resource, name] = TargetOf(path);
    if (resource == "apis" || resource == "cluster.x-k8s.io") return *kDiscovery;
    if (resource == "machinedeployments")
      return ApiJson{{"spec", {{"replicas", world_.GroupNamed(name).target}}}};
    const auto [group, machine] = world_.Find(name);
    if (machine == nullptr) return absl::NotFoundError(name);
    ApiJson object = resource == "nodes" ? machine->node : MachineOf(*group, *machine);
    object["version"] = machine->deleted_at.has_value();
    return object;
  }

  absl::Status ReadAll(const std::string& path, const std::string& /*label_selector*/,
                       const std::string& field_selector, kube::ItemVisitor visit) override {
    PLIMSOLL_RETURN_IF_ERROR(world_.Serve(/*is_write=*/false, absl::OkStatus));
    const std::string node = field_selector.substr(field_selector.rfind('=') + 1);
    for (const World::Group& group : world_.groups) {
      for (const ApiJson& item : ItemsOf(group, TargetOf(path).second, node))
        PLIMSOLL_RETURN_IF_ERROR(visit(item));
    }
    return absl::OkStatus();
  }

  World& world_;
};

}  // namespace

std::unique_ptr<kube::JsonApi> NewApiModel(World& world) {
  return std::make_unique<ApiModel>(world);
}

}  // namespace plimsoll::test
