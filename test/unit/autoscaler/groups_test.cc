// How providers' objects and names turn into groups.

#include "client/autoscaler/providers/cluster_api.h"
#include "client/autoscaler/providers/external_groups.h"
#include "client/autoscaler/providers/listed_groups.h"
#include "client/autoscaler/providers/machine_template.h"
#include "client/autoscaler/providers/machines.h"
#include "kube/files/documents.h"
#include "test/harness/matchers.h"

namespace plimsoll::autoscaler {
namespace {

using kube::ApiJson;

NodePointer NodeWith(const std::string& name, const std::string& provider_id,
                     const Labels& labels = {}, const Labels& annotations = {}) {
  NodeView node{.provider_id = provider_id};
  node.object.mutable_metadata()->set_name(name);
  node.object.mutable_metadata()->mutable_labels()->insert(labels.begin(), labels.end());
  node.object.mutable_metadata()->mutable_annotations()->insert(annotations.begin(),
                                                                annotations.end());
  return std::make_shared<NodeView>(node);
}

// Each as "ID=NODE", with a "!" if it cannot be deleted.
std::string InstancesOf(const Group& group) {
  std::string text;
  for (const Instance& each : group.instances)
    absl::StrAppend(&text, each.id, "=", each.node ? each.node->name() : "",
                    each.can_be_deleted ? " " : "! ");
  return text;
}

ApiJson OwnedObject(const std::string& name, const std::string& kind, const std::string& owner,
                    const char* rest = "{}") {
  ApiJson object = ApiJson::parse(rest);
  object["metadata"] = {{"namespace", "ns"}, {"name", name}};
  object["metadata"]["ownerReferences"].push_back({{"kind", kind}, {"name", owner}});
  return object;
}

Group Filled(const Machines& machines, const std::string& name, const char* scalable = "{}") {
  Group group;
  group.spec.set_name(name);
  std::vector<std::string> warnings;
  machines.Fill(ApiJson::parse(scalable), absl::UnixEpoch(), group, warnings);
  return group;
}

TEST(Machines, FindTheirNodesAndNeverThoseOfAnotherCluster) {
  Machines machines({NodeWith("by-id", "aws:///eu-1a/i-1"), NodeWith("by-name", ""),
                     NodeWith("namesake", "aws:///i-9"),
                     NodeWith("by-annotation", "other://x", {},
                              {{"cluster.x-k8s.io/machine", "m2"},
                               {"cluster.x-k8s.io/cluster-namespace", "ns"}})});
  EXPECT_FALSE(machines.AddSet(OwnedObject("set", "MachineDeployment", "md")));
  EXPECT_TRUE(machines.AddSet(OwnedObject("alone", "Cluster", "c")));
  for (
      const auto& [name, rest] : std::map<std::string, const char*>{
          {"m1", R"({"spec": {"providerID": "aws:////i-1"}})"},
          {"m2", "{}"},
          {"m3", R"({"status": {"nodeRef": {"name": "by-name"}}})"},
          {"m4",
           R"({"spec": {"providerID": "aws:///i-4"}, "status": {"nodeRef": {"name": "namesake"}}})"},
          {"m5", "{}"}}) {
    machines.AddMachine(OwnedObject(name, "MachineSet", "set", rest));
  }
  const Group group = Filled(machines, "MachineDeployment/ns/md");
  EXPECT_EQ(InstancesOf(group), "m1=by-id m2=by-annotation m3=by-name m4=! m5= ");
  EXPECT_TRUE(group.may_shrink);

  machines.AddSet(OwnedObject("next", "MachineDeployment", "md"));
  machines.AddMachine(OwnedObject("m6", "MachineSet", "next"));
  EXPECT_FALSE(Filled(machines, "MachineDeployment/ns/md").may_shrink);
}

TEST(Machines, APoolsNodeWithoutAMachineCannotBeDeleted) {
  Machines machines({NodeWith("a0", "azure:///virtualMachineScaleSets/a/0"),
                     NodeWith("b0", "azure:///virtualMachineScaleSets/b/0"),
                     NodeWith("a1", "azure:///virtualMachineScaleSets/a/1")});
  machines.AddMachine(
      OwnedObject("m", "MachinePool", "a",
                  R"({"spec": {"providerID": "azure:///virtualMachineScaleSets/a/0"}})"));
  EXPECT_EQ(InstancesOf(Filled(machines, "MachinePool/ns/a", R"({"spec": {"providerIDList": [
                "azure:///virtualMachineScaleSets/a/0", "azure:///virtualMachineScaleSets/a/1"]}})")),
            "m=a0 azure:///virtualMachineScaleSets/a/1=a1! ");
}

TEST(MachineTemplate, PutsAnnotationsOverTheInfrastructures) {
  ApiJson scalable = ApiJson::parse(R"({"spec": {"template": {
      "metadata": {"labels": {"node-role.kubernetes.io/gpu": "", "stays-on-machine": "x"}},
      "spec": {"taints": [{"key": "gpu", "value": "old", "effect": "NoSchedule"}]}}}})");
  const auto annotate = [&](const char* name, const char* value) {
    scalable["metadata"]["annotations"]
            [absl::StrCat("capacity.cluster-autoscaler.kubernetes.io/", name)] = value;
  };
  annotate("cpu", "8");
  EXPECT_FALSE(TemplateNodeOf(scalable, {}).value().has_value());
  annotate("gpu-type", "nvidia.com/gpu");
  annotate("gpu-count", "2");
  annotate("ephemeral-disk", "100Gi");
  annotate("labels", "a=1, b=");
  annotate("taints", "gpu=yes:NoSchedule,spot:NoExecute");
  const ApiJson infrastructure = ApiJson::parse(
      R"({"status": {"capacity": {"cpu": 4, "memory": "16Gi"}, "nodeInfo": {"architecture": "arm64"}}})");
  EXPECT_EQ(ApiJson(kube::ToManifest(*TemplateNodeOf(scalable, infrastructure).value())),
            ApiJson::parse(R"({
      "metadata": {"labels": {"a": "1", "b": "", "kubernetes.io/arch": "arm64", "node-role.kubernetes.io/gpu": ""}},
      "spec": {"taints": [{"key": "gpu", "value": "yes", "effect": "NoSchedule"},
                          {"key": "spot", "effect": "NoExecute"}]},
      "status": {"capacity": {"cpu": "8", "memory": "16Gi", "ephemeral-storage": "100Gi", "nvidia.com/gpu": "2"}}})"));
  annotate("memory", "16 GB");
  EXPECT_THAT(TemplateNodeOf(scalable, infrastructure), test::IsInvalid("memory"));
}

TEST(GroupFilter, NeedsAllItsTermsToMatch) {
  const ApiJson scalable = ApiJson::parse(
      R"({"metadata": {"namespace": "ns", "labels": {"tier": "a"}}, "spec": {"clusterName": "prod"}})");
  const auto matches = [&](const char* text) {
    return GroupFilter::Parse(text).value().Matches(scalable);
  };
  EXPECT_TRUE(matches("clusterapi:"));
  EXPECT_TRUE(matches("clusterapi:namespace=ns,clusterName=prod,tier=a"));
  EXPECT_FALSE(matches("clusterapi:namespace=other,clusterName=prod"));
  EXPECT_FALSE(matches("clusterapi:clusterName=test"));
  EXPECT_FALSE(matches("clusterapi:tier=b"));
}

TEST(ListedGroups, HaveTheNodesThatBearTheirNames) {
  kube::NodeGroups groups;
  for (const char* name :
       {"aks-pool-1-vmss", "web", "web-big", "https://gce/instanceGroups/mig", "none"})
    groups.Add()->set_name(name);
  const Provider::Listing listing =
      NewListedGroups(groups)
          ->List(
              {NodeWith("vm", "azure:///virtualMachineScaleSets/AKS-pool-1-vmss/virtualMachines/0"),
               NodeWith("aks-pool-1-vmss000001", ""), NodeWith("web-1", ""),
               NodeWith("web-big-1", ""),
               NodeWith("ip-10", "", {{"eks.amazonaws.com/nodegroup", "web"}}),
               NodeWith("mig-x1", ""), NodeWith("webby", "")},
              absl::UnixEpoch())
          .value();
  std::vector<int> sizes(listing.groups.size());
  std::ranges::transform(listing.groups, sizes.begin(),
                         [](const Group& each) { return each.spec.target_size(); });
  EXPECT_THAT(sizes, testing::ElementsAre(2, 2, 1, 1, 0));
  EXPECT_THAT(listing.warnings, testing::ElementsAre(testing::HasSubstr("\"none\"")));
}

TEST(Machines, ShareNoNodeAndGuessNoneFromTheEndOfAnId) {
  Machines machines({NodeWith("one", "proxmox://dc1/100"), NodeWith("two", "proxmox://dc2/100"),
                     NodeWith("elsewhere", "proxmox://dc2/101"),
                     NodeWith("wanted", "proxmox://dc1/102")});
  for (const auto& [name, id] : std::map<std::string, std::string>{{"a", "dc2/100"},
                                                                   {"b", "dc1/100"},
                                                                   {"c", "100"},
                                                                   {"d", "dc1/101"},
                                                                   {"e", "dc1/102"},
                                                                   {"f", "dc1/102"},
                                                                   {"g", "dc3/100"}}) {
    ApiJson machine = OwnedObject(name, "MachineSet", "set");
    machine["spec"]["providerID"] = "proxmox://" + id;
    machines.AddMachine(machine);
  }
  EXPECT_EQ(InstancesOf(Filled(machines, "MachineSet/ns/set")), "a=two b=one c= d=! e=! f=! g= ");
}

TEST(Machines, AnothersMarkComesBeforeAnyOfOurs) {
  Machines machines({});
  ApiJson marked = OwnedObject("b", "MachineSet", "set");
  marked["metadata"]["annotations"]["cluster.x-k8s.io/delete-machine"] = "yes";
  for (const ApiJson& each : {OwnedObject("a", "MachineSet", "set"), marked})
    machines.AddMachine(each);
  Group group;
  group.spec.set_name("MachineSet/ns/set");
  group.spec.set_target_size(2);
  std::vector<std::string> warnings;
  machines.Fill({}, absl::UnixEpoch(), group, warnings);
  EXPECT_EQ(InstancesOf(group), "a=! b= ");
  EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("Machine b has the annotation")));
}

TEST(ExternalGroups, AnInstanceThatMayBeANodeUnderAnotherNameIsNeverGivenUp) {
  Group group{.instances = {{.id = "vm/1"}, {.id = "x"}, {.id = "y"}}};
  group.spec.set_target_size(3);
  AdoptNodes({NodeWith("one", "cloud://zone/1"), NodeWith("two", "cloud://zone/2")}, group);
  EXPECT_EQ(InstancesOf(group), "vm/1=one y=! two=two ");
}

TEST(ExternalGroups, OptionsComeInEitherFormAndReplaceTheFlags) {
  wire::Options options =
      OptionsFrom({.unneeded_time = absl::Milliseconds(1500), .provision_time = absl::Hours(1)});
  options.clear_old_unneeded_time();
  options.clear_provision_time();
  Group group;
  ApplyOptions(options, group);
  EXPECT_EQ(group.unneeded_time, absl::Milliseconds(1500));
  EXPECT_EQ(group.unready_time, absl::ZeroDuration());
  EXPECT_EQ(group.provision_time, absl::Hours(1));
}

}  // namespace
}  // namespace plimsoll::autoscaler
