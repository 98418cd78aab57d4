// Cluster API's kinds on the real API server, with just enough of its controllers.

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/autoscaler/providers/capi_names.h"
#include "test/harness/cloud/test_cloud.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

using autoscaler::CapiKey;

std::string CapiVersion() { return CapiKey("v1beta2"); }

std::string CapiPath(const std::string& kind) {
  return absl::StrCat("/apis/", CapiVersion(), "/namespaces/default/", absl::AsciiStrToLower(kind),
                      "s");
}

json CapiObject(const std::string& kind, const std::string& name) {
  return {{"apiVersion", CapiVersion()},
          {"kind", kind},
          {"metadata", {{"name", name}}},
          {"spec", {{"clusterName", "member1"}}}};
}

json OwnedBy(json object, const std::string& kind, const std::string& name) {
  object["metadata"]["ownerReferences"].push_back(
      {{"apiVersion", CapiVersion()}, {"kind", kind}, {"name", name}, {"uid", name}});
  return object;
}

class ClusterApiCloud final : public TestCloud {
 public:
  explicit ClusterApiCloud(ControlPlane& cluster) : TestCloud(cluster) {
    for (const std::string kind : {"MachineDeployment", "MachineSet", "MachinePool", "Machine"}) {
      cluster.DefineKind(CapiVersion(), kind, absl::AsciiStrToLower(kind) + "s",
                         /*is_namespaced=*/true,
                         /*can_scale=*/kind != "Machine");
    }
    cluster.DefineKind(CapiVersion(), "Cluster", "clusters");
    cluster.DefineKind("infrastructure.cluster.x-k8s.io/v1", "TestMachineTemplate",
                       "testmachinetemplates");
  }
  ~ClusterApiCloud() override { Stop(); }

  Arguments Flags() const override {
    return {"--cloud-provider=clusterapi",
            "--node-group-auto-discovery=clusterapi:clusterName=member1"};
  }

 private:
  // The memory comes from the infrastructure template, and the CPUs from an annotation over it.
  void OnAdded(const Pool& pool) override {
    const json infrastructure = {
        {"apiVersion", "infrastructure.cluster.x-k8s.io/v1"},
        {"kind", "TestMachineTemplate"},
        {"metadata", {{"name", pool.name}}},
        {"status", {{"capacity", {{"cpu", "64"}, {"memory", absl::StrCat(pool.cpus * 4, "Gi")}}}}}};
    cluster_.Create(
        "/apis/infrastructure.cluster.x-k8s.io/v1/namespaces/default/testmachinetemplates",
        infrastructure.dump());
    json scalable = CapiObject(pool.kind, pool.name);
    scalable["metadata"]["annotations"] = {
        {CapiKey("cluster-api-autoscaler-node-group-min-size"), absl::StrCat(pool.min_size)},
        {CapiKey("cluster-api-autoscaler-node-group-max-size"), absl::StrCat(pool.max_size)},
        {"capacity.cluster-autoscaler.kubernetes.io/cpu", absl::StrCat(pool.cpus)},
        {"capacity.cluster-autoscaler.kubernetes.io/gpu-type", "nvidia.com/gpu"},
        {"capacity.cluster-autoscaler.kubernetes.io/gpu-count", absl::StrCat(pool.gpus)},
        {"capacity.cluster-autoscaler.kubernetes.io/labels", "pool=" + pool.name}};
    scalable["spec"]["replicas"] = pool.target;
    scalable["spec"]["template"]["spec"]["infrastructureRef"] = {
        {"apiGroup", "infrastructure.cluster.x-k8s.io"},
        {"kind", "TestMachineTemplate"},
        {"name", pool.name}};
    cluster_.Create(CapiPath(pool.kind), scalable.dump());
    if (pool.kind != "MachineDeployment") return;
    // As in Cluster API, the set inherits the annotations.
    scalable["kind"] = "MachineSet";
    cluster_.Create(CapiPath("MachineSet"), OwnedBy(scalable, pool.kind, pool.name).dump());
  }

  void ReadWishes(Pool& pool) override {
    pool.target = cluster_.Get(CapiPath(pool.kind) + "/" + pool.name)["spec"]["replicas"];
    if (pool.target >= std::ssize(pool.machines)) return;
    for (Machine& machine : pool.machines) {
      machine.is_doomed =
          cluster_.Get(CapiPath("Machine") + "/" + machine.name)["metadata"]["annotations"]
              .contains(CapiKey("delete-machine"));
    }
  }

  void OnCreated(const Pool& pool, const Machine& machine) override {
    json object = OwnedBy(CapiObject("Machine", machine.name),
                          pool.kind == "MachinePool" ? pool.kind : "MachineSet", pool.name);
    if (pool.fault == CloudGroup::Fault::kInstancesFail)
      object["status"]["deprecated"]["v1beta1"]["failureMessage"] = "out of stock";
    cluster_.Create(CapiPath("Machine"), object.dump());
  }

  // Without a site, its provider ID lacks the zone that the node's has.
  void OnRegistered(const Pool& pool, const Machine& machine) override {
    cluster_.Patch(
        CapiPath("Machine") + "/" + machine.name,
        json{
            {"spec",
             {{"providerID", pool.site.empty() ? "test:///" + machine.name : machine.provider_id}}},
            {"status", {{"nodeRef", {{"name", machine.name}}}}}}
            .dump());
  }

  void OnDeleted(const Machine& machine) override {
    cluster_.Delete(CapiPath("Machine") + "/" + machine.name);
  }
};

}  // namespace

std::unique_ptr<TestCloud> TestCloud::NewClusterApi(ControlPlane& cluster) {
  return std::make_unique<ClusterApiCloud>(cluster);
}

}  // namespace plimsoll::test
