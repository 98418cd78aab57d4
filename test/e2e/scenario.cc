#include "test/e2e/scenario.h"

#include <utility>

#include "test/harness/dice.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

constexpr const char* kHost = "kubernetes.io/hostname";
constexpr const char* kZone = "topology.kubernetes.io/zone";
// It has taken over from an in-tree plugin, so it attaches that plugin's disks too.
constexpr const char* kDriver = "ebs.csi.aws.com";

// Braces alone would be ambiguous for one element.
json List(json item) { return json::array({std::move(item)}); }

class Generator : Dice {
 public:
  Generator(unsigned seed, std::string prefix) : Dice(seed), prefix_(std::move(prefix)) {}

  Scenario Make() {
    for (const char* name : {"home", "other"}) {
      scenario_.namespaces.push_back(prefix_ + name);
      Add("/api/v1/namespaces", name, {{"metadata", {{"labels", {{"team", Pick({"a", "b"})}}}}}});
    }
    AddPriorityClasses();
    for (int i = 0, count = Between(2, 6); i < count; ++i) AddNode(i);
    has_storage_ = Chance(40);
    if (has_storage_) AddStorage();
    for (int i = Between(0, 5); i > 0; --i) AddOtherPod(i, /*nominated=*/Chance(20));
    // After the other pods, which they could refuse.
    if (Chance(20)) AddLimitRange();
    for (int i = 0; i < 2; ++i) {
      if (Chance(15)) AddQuota(i);
    }
    MakeWorkload();
    scenario_.new_node = Node("new");
    return std::move(scenario_);
  }

 private:
  std::string AnyNode() { return prefix_ + "n" + std::to_string(Between(0, nodes_ - 1)); }
  std::string AnyZone() { return Pick({"a", "b", "c"}); }
  std::string InHome(const std::string& resource) const {
    return "/api/v1/namespaces/" + prefix_ + "home/" + resource;
  }

  Scenario::Object& Add(const std::string& collection, const std::string& name, json body) {
    body["metadata"]["name"] = prefix_ + name;
    return scenario_.objects.emplace_back(Scenario::Object{collection, std::move(body)});
  }

  // With no kubelet, a preempted pod never leaves, so its preemptor counts as not fitting.
  // Nominated pods have the classes that never preempt, lest kube-scheduler drop their nomination.
  void AddPriorityClasses() {
    for (const auto& [name, value] :
         {std::pair("low", -10), std::pair("level", 0), std::pair("high", 10)}) {
      Add("/apis/scheduling.k8s.io/v1/priorityclasses", name,
          {{"value", value},
           {"preemptionPolicy", Pick({"Never", "PreemptLowerPriority", "PreemptLowerPriority"})},
           {"globalDefault", value == 10 && Chance(20)}});
      Add("/apis/scheduling.k8s.io/v1/priorityclasses", std::string("waiting-") + name,
          {{"value", value}, {"preemptionPolicy", "Never"}});
    }
  }

  void AddNode(int index) {
    const std::string name = "n" + std::to_string(index);
    Add("/api/v1/nodes", name, Node(name));
    ++nodes_;
  }

  json Node(const std::string& name) {
    json node;
    json& labels = node["metadata"]["labels"];
    labels = {{kHost, prefix_ + name},
              {"pool", Pick({"web", "web", "batch"})},
              {"gen", Pick({"1", "2", "10"})}};
    if (Chance(90)) labels["topology.ebs.csi.aws.com/zone"] = labels[kZone] = AnyZone();
    if (Chance(85)) labels["rack"] = Pick({"1", "2"});
    if (Chance(15)) {
      node["spec"]["taints"] =
          List({{"key", Pick({"spot", "spot", "node.kubernetes.io/not-ready"})},
                {"effect", Pick({"NoSchedule", "NoExecute", "PreferNoSchedule"})}});
    }
    node["spec"]["unschedulable"] = Chance(7);
    node["status"]["capacity"] = {{"cpu", Pick({"1", "2", "3500m", "4"})},
                                  {"memory", Pick({"2Gi", "4Gi", "7G"})},
                                  {"pods", Between(3, 7)},
                                  {"example.com/gpu", Between(0, 3)}};
    return node;
  }

  json ClaimSpec(const std::string& mode) {
    return {{"accessModes", List(mode)}, {"resources", {{"requests", {{"storage", "1Gi"}}}}}};
  }

  void AddStorage() {
    json storage = {{"provisioner", kDriver}, {"volumeBindingMode", "WaitForFirstConsumer"}};
    storage["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"] = "true";
    if (Chance(50)) {
      storage["allowedTopologies"] =
          List({{"matchLabelExpressions",
                 List({{"key", kZone}, {"values", json::array({"a", Pick({"b", "c"})})}})}});
    }
    Add("/apis/storage.k8s.io/v1/storageclasses", "disks", storage);
    for (int i = 0; i < nodes_; ++i) {
      const json driver = {
          {"name", kDriver}, {"nodeID", "id"}, {"allocatable", {{"count", Between(0, 3)}}}};
      if (Chance(70))
        Add("/apis/storage.k8s.io/v1/csinodes", "n" + std::to_string(i),
            {{"metadata",
              {{"annotations",
                {{"storage.alpha.kubernetes.io/migrated-plugins", "kubernetes.io/aws-ebs"}}}}},
             {"spec", {{"drivers", List(driver)}}}});
    }
    for (const std::string name : {"v0", "v1", "v2"}) {
      const std::string mode =
          Pick({"ReadWriteMany", "ReadWriteMany", "ReadWriteOncePod", "ReadWriteOnce"});
      json volume = {{"spec",
                      {{"accessModes", List(mode)},
                       {"capacity", {{"storage", "1Gi"}}},
                       {"csi", {{"driver", kDriver}, {"volumeHandle", name}}},
                       {"claimRef", {{"namespace", prefix_ + "home"}, {"name", prefix_ + name}}}}}};
      if (Chance(40)) volume["spec"]["nodeAffinity"]["required"] = NodeSelector();
      if (Chance(20))
        volume["metadata"]["labels"][Pick({kZone, "failure-domain.beta.kubernetes.io/zone"})] =
            Pick({"a", "a__b"});
      if (Chance(25)) MakeInTree(name, volume["spec"]);
      Add("/api/v1/persistentvolumes", name, volume);
      if (Chance(20)) {
        Add("/apis/storage.k8s.io/v1/volumeattachments", name,
            {{"spec",
              {{"attacher", kDriver},
               {"nodeName", AnyNode()},
               {"source", {{"persistentVolumeName", prefix_ + name}}}}}});
      }
      json claim = {{"spec", ClaimSpec(mode)}};
      claim["spec"]["volumeName"] = prefix_ + name;
      if (Chance(95)) claim["metadata"]["annotations"]["pv.kubernetes.io/bind-completed"] = "yes";
      Add(InHome("persistentvolumeclaims"), name, claim);
    }
  }

  void MakeInTree(const std::string& name, json& volume) {
    volume.erase("csi");
    volume["awsElasticBlockStore"]["volumeID"] = "vol-" + name;
    if (!Chance(60)) return;
    const json in_zone = {{"key", "failure-domain.beta.kubernetes.io/zone"},
                          {"operator", "In"},
                          {"values", List(AnyZone())}};
    volume["nodeAffinity"]["required"]["nodeSelectorTerms"] =
        List({{"matchExpressions", List(in_zone)}});
  }

  // Makes the claims of `spec` bind to these, and to no others.
  void AddLocalVolumes(json& spec) {
    Add("/apis/storage.k8s.io/v1/storageclasses", "local",
        {{"provisioner", "kubernetes.io/no-provisioner"},
         {"volumeBindingMode", "WaitForFirstConsumer"}});
    spec["storageClassName"] = prefix_ + "local";
    for (int i = Between(1, 6); i > 0; --i) {
      json volume = {
          {"accessModes",
           List(Pick({"ReadWriteOnce", "ReadWriteOnce", "ReadWriteOnce", "ReadOnlyMany"}))},
          {"capacity", {{"storage", Pick({"1Gi", "1Gi", "2Gi", "500Mi"})}}},
          {"storageClassName", prefix_ + "local"},
          {"local", {{"path", "/disk"}}}};
      const json on_node = {{"key", kHost}, {"operator", "In"}, {"values", List(AnyNode())}};
      volume["nodeAffinity"]["required"]["nodeSelectorTerms"] =
          List({{"matchExpressions", List(on_node)}});
      Add("/api/v1/persistentvolumes", "local" + std::to_string(i), {{"spec", volume}}).status = {
          {"phase", "Available"}};
      scenario_.local_volumes.push_back(prefix_ + "local" + std::to_string(i));
    }
  }

  json NodeSelector() {
    const std::vector<json> requirements = {{{"key", kZone},
                                             {"operator", Pick({"In", "NotIn"})},
                                             {"values", json::array({AnyZone(), AnyZone()})}},
                                            {{"key", "rack"}, {"operator", "Exists"}},
                                            {{"key", "gen"},
                                             {"operator", Pick({"Gt", "Lt"})},
                                             {"values", List(Pick({"1", "5", "5", "many"}))}}};
    json terms;
    for (int i = Between(1, 2); i > 0; --i)
      terms.push_back({{"matchExpressions", List(requirements[Between(0, 2)])}});
    return {{"nodeSelectorTerms", terms}};
  }

  // A label selector and a topology key, as terms and spread constraints have.
  json Relation(int percent_own) {
    json relation = {{"topologyKey", Pick({kHost, kHost, kZone, kZone, "rack"})}};
    if (Chance(3)) return relation;
    json& selector = relation["labelSelector"] = json::object();
    if (Chance(85)) {
      selector["matchLabels"]["app"] = Chance(percent_own) ? "web" : "db";
    } else if (Chance(70)) {
      selector["matchExpressions"] =
          List({{"key", "app"}, {"operator", "NotIn"}, {"values", List(Pick({"db", "web"}))}});
    }
    if (Chance(20)) relation["matchLabelKeys"] = List("revision");
    return relation;
  }

  json Terms(int percent_own) {
    json terms;
    for (int i = Chance(20) ? 2 : 1; i > 0; --i) {
      json term = Relation(percent_own);
      if (term.contains("labelSelector") && !term.contains("matchLabelKeys") && Chance(10))
        term["mismatchLabelKeys"] = List("revision");
      if (Chance(20)) term["namespaces"] = List(prefix_ + Pick({"home", "other"}));
      if (Chance(25))
        term["namespaceSelector"] =
            Chance(30) ? json::object() : json{{"matchLabels", {{"team", "a"}}}};
      terms.push_back(term);
    }
    return {{"requiredDuringSchedulingIgnoredDuringExecution", terms}};
  }

  json Container(const std::string& name, int percent_set) {
    json container = {{"name", name}, {"image", "app"}};
    if (Chance(percent_set))
      container["resources"]["requests"]["cpu"] = Pick({"100m", "0.3", "500m", "1"});
    if (Chance(percent_set))
      container["resources"]["requests"]["memory"] = Pick({"200Mi", "0.7Gi", "1G"});
    if (Chance(30)) container["resources"]["limits"] = {{"cpu", "1"}, {"memory", "1Gi"}};
    if (Chance(5)) container["resources"]["limits"]["example.com/gpu"] = 1;
    return container;
  }

  json PodSpec(int percent_ports) {
    json spec = {{"containers", List(Container("app", 80))}};
    for (const char* name : {"first", "second"}) {
      if (!Chance(12)) continue;
      spec["initContainers"].push_back(Container(name, 70));
      if (Chance(50)) spec["initContainers"].back()["restartPolicy"] = "Always";
    }
    if (Chance(percent_ports)) {
      json port = {{"containerPort", 80},
                   {"protocol", Pick({"TCP", "TCP", "UDP"})},
                   {"hostIP", Pick({"", "0.0.0.0", "127.0.0.2", "127.0.0.3"})}};
      spec["hostNetwork"] = Chance(30);
      if (spec["hostNetwork"] == false) port["hostPort"] = 80;
      spec[spec.contains("initContainers") ? "initContainers" : "containers"][0]["ports"] =
          List(port);
    }
    return spec;
  }

  json SharedVolume() {
    return List({{"name", "shared"},
                 {"persistentVolumeClaim", {{"claimName", prefix_ + Pick({"v0", "v1", "v2"})}}}});
  }

  void AddOtherPod(int index, bool nominated) {
    const bool at_home = Chance(70);
    json pod = {{"spec", PodSpec(20)}};
    pod["metadata"]["labels"] = {{"app", Pick({"web", "web", "db"})},
                                 {"revision", Pick({"1", "2"})}};
    pod["spec"]["priorityClassName"] =
        prefix_ + (nominated ? "waiting-" : "") + Pick({"low", "level", "high"});
    if (Chance(20)) pod["spec"]["affinity"]["podAntiAffinity"] = Terms(70);
    if (has_storage_ && at_home && Chance(50)) pod["spec"]["volumes"] = SharedVolume();
    if (has_storage_ && Chance(20)) {
      pod["spec"]["volumes"].push_back(
          {{"name", "disk"},
           {"awsElasticBlockStore", {{"volumeID", "vol-p" + std::to_string(index)}}}});
    }
    if (nominated) {
      pod["spec"]["nodeSelector"]["pool"] = "none";
    } else {
      pod["spec"]["nodeName"] = AnyNode();
    }
    Scenario::Object& added =
        Add("/api/v1/namespaces/" + prefix_ + (at_home ? "home" : "other") + "/pods",
            "p" + std::to_string(index), pod);
    if (nominated) added.status = {{"nominatedNodeName", AnyNode()}};
    if (!nominated && Chance(8)) added.status = {{"phase", "Succeeded"}};
    added.terminating = added.status.is_null() && Chance(15);
  }

  void AddLimitRange() {
    json container = {{"type", "Container"}};
    if (Chance(60)) container["default"] = {{"cpu", Pick({"600m", "1"})}, {"memory", "1Gi"}};
    if (Chance(40)) container["defaultRequest"] = {{"cpu", "400m"}};
    if (Chance(25)) container["min"] = {{"cpu", "200m"}};
    if (Chance(25)) container["max"] = {{"memory", "1Gi"}};
    if (Chance(20)) container["maxLimitRequestRatio"] = {{"cpu", Pick({"2", "3.4"})}};
    json items = List(container);
    if (Chance(25)) items.push_back({{"type", "Pod"}, {Pick({"max", "min"}), {{"cpu", "1"}}}});
    if (Chance(20))
      items.push_back(
          {{"type", "PersistentVolumeClaim"}, {"min", {{"storage", Pick({"1Gi", "2Gi"})}}}});
    Add(InHome("limitranges"), "limits", {{"spec", {{"limits", items}}}});
  }

  void AddQuota(int index) {
    json spec;
    if (Chance(50)) {
      const std::string scope =
          Pick({"Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass",
                "CrossNamespacePodAffinity"});
      json requirement = {{"scopeName", scope}, {"operator", "Exists"}};
      if (scope == "PriorityClass" && Chance(70))
        requirement.update(
            {{"operator", Pick({"In", "NotIn"})}, {"values", List(prefix_ + "high")}});
      spec["scopeSelector"]["matchExpressions"] = List(requirement);
      spec["hard"][scope == "BestEffort" ? "pods" : Pick({"pods", "requests.cpu", "limits.cpu"})] =
          Between(1, 5);
    } else {
      spec["hard"][Pick({"count/pods", "cpu", "limits.cpu", "requests.example.com/gpu",
                         "persistentvolumeclaims"})] = Between(1, 6);
      if (Chance(40))
        spec["hard"][Pick({"requests.memory", "limits.memory", "requests.storage"})] = "3.5Gi";
    }
    json status = {{"hard", spec["hard"]}};
    for (const auto& entry : spec["hard"].items()) status["used"][entry.key()] = Between(0, 1);
    Add(InHome("resourcequotas"), "q" + std::to_string(index), {{"spec", spec}}).status = status;
  }

  void AddSpread(json& spec) {
    for (int i = Chance(25) ? 2 : 1; i > 0; --i) {
      json spread = Relation(85);
      if (spec.contains("topologySpreadConstraints") &&
          spec["topologySpreadConstraints"][0]["topologyKey"] == spread["topologyKey"])
        return;
      spread.update({{"maxSkew", Between(1, 3)},
                     {"whenUnsatisfiable", Chance(90) ? "DoNotSchedule" : "ScheduleAnyway"}});
      if (spread["whenUnsatisfiable"] == "DoNotSchedule" && Chance(20))
        spread["minDomains"] = Between(2, 4);
      if (Chance(30)) spread["nodeAffinityPolicy"] = Pick({"Honor", "Ignore"});
      if (Chance(30)) spread["nodeTaintsPolicy"] = Pick({"Honor", "Ignore"});
      spec["topologySpreadConstraints"].push_back(spread);
    }
  }

  void AddRuntimeClass(json& spec) {
    json runtime = {{"handler", "sandbox"}, {"overhead", {{"podFixed", {{"cpu", "250m"}}}}}};
    if (Chance(50)) runtime["scheduling"]["nodeSelector"]["pool"] = Pick({"web", "batch"});
    if (Chance(50))
      runtime["scheduling"]["tolerations"] = List({{"key", "spot"}, {"operator", "Exists"}});
    Add("/apis/node.k8s.io/v1/runtimeclasses", "sandbox", runtime);
    spec["runtimeClassName"] = prefix_ + "sandbox";
  }

  void MakeWorkload() {
    json spec = PodSpec(12);
    if (Chance(10))
      spec["resources"][Pick({"requests", "limits"})] = {{"cpu", "1200m"}, {"memory", "1500Mi"}};
    if (Chance(12)) spec["nodeSelector"]["pool"] = "web";
    if (Chance(15))
      spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] =
          NodeSelector();
    if (Chance(20))
      spec["tolerations"] = List({{"key", Pick({"spot", ""})}, {"operator", "Exists"}});
    if (Chance(18)) spec["affinity"]["podAffinity"] = Terms(70);
    if (Chance(28)) spec["affinity"]["podAntiAffinity"] = Terms(60);
    if (Chance(45)) AddSpread(spec);
    if (Chance(10)) AddRuntimeClass(spec);
    if (Chance(35)) spec["priorityClassName"] = prefix_ + Pick({"low", "level", "high"});
    if (Chance(3)) spec["priority"] = 10;
    if (Chance(3)) spec["preemptionPolicy"] = "Never";
    if (Chance(10)) spec["activeDeadlineSeconds"] = 600;
    if (has_storage_ && Chance(55)) spec["volumes"] = SharedVolume();

    json& workload = scenario_.workload = {{"apiVersion", "apps/v1"}, {"kind", "StatefulSet"}};
    workload["metadata"] = {{"name", "web"}, {"namespace", prefix_ + "home"}};
    workload["spec"]["template"] = {{"metadata", {{"labels", {{"app", "web"}, {"revision", "2"}}}}},
                                    {"spec", spec}};
    if (has_storage_ && Chance(55)) {
      json claim = ClaimSpec("ReadWriteOnce");
      if (Chance(30)) AddLocalVolumes(claim);
      workload["spec"]["volumeClaimTemplates"] =
          List({{"metadata", {{"name", "data"}}}, {"spec", claim}});
    }
  }

  std::string prefix_;
  Scenario scenario_;
  int nodes_ = 0;
  bool has_storage_ = false;
};

}  // namespace

Scenario MakeScenario(unsigned seed, const std::string& prefix) {
  return Generator(seed, prefix).Make();
}

}  // namespace plimsoll::test
