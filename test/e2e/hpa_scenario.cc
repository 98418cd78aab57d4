#include "test/e2e/hpa_scenario.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "kube/files/documents.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

class Maker {
 public:
  explicit Maker(unsigned seed) : random_(seed), scenario_{.name = absl::StrCat("app-", seed)} {}

  HpaScenario Make() {
    const int replicas = Chance(4) ? 0 : Between(1, 9);
    const int pods = Chance(70) ? replicas : Between(0, 9);
    spec_ = PodSpec();
    for (int i = 0; i < pods; ++i) AddPod(absl::StrCat(name(), "-", i));
    if (Chance(8)) AddUsage(name() + "-gone");

    const char* kind = Chance(75) ? "Deployment" : "StatefulSet";
    scenario_.target = {{"kind", kind},
                        {"metadata", {{"name", name()}}},
                        {"spec",
                         {{"replicas", replicas},
                          {"selector", {{"matchLabels", Labels()}}},
                          {"template", {{"metadata", {{"labels", Labels()}}}, {"spec", spec_}}}}},
                        {"status", {{"replicas", pods}}}};
    json spec = {{"scaleTargetRef", {{"apiVersion", "apps/v1"}, {"kind", kind}, {"name", name()}}},
                 {"minReplicas", Chance(80) ? 1 : Between(2, 4)},
                 {"maxReplicas", Chance(75) ? 100 : Between(4, 10)}};
    for (int i = Chance(70) ? 1 : Between(0, 3); i > 0; --i)
      spec["metrics"].push_back(Metric(absl::StrCat(name(), "-m", i)));
    // At 0 replicas Plimsoll follows 1.36, whose controller differs from this one.
    if (scales_from_zero_ && Chance(50) && replicas > 0) spec["minReplicas"] = 0;
    if (Chance(50)) spec["behavior"] = {{"scaleUp", Rules()}, {"scaleDown", Rules()}};
    scenario_.autoscaler = {{"metadata", {{"name", name()}}}, {"spec", spec}};
    return scenario_;
  }

 private:
  // Not a standard distribution, whose numbers differ between libraries.
  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool Chance(int percent) { return Between(0, 99) < percent; }
  const std::string& name() const { return scenario_.name; }
  json Labels() const { return {{"app", name()}}; }
  std::string Ago(int seconds) const {
    return kube::FormatTimestamp(now_ - absl::Seconds(seconds));
  }
  // Around `usual`, by the scenario's load.
  int Near(int usual) { return usual * load_percent_ / 100 * Between(60, 140) / 100; }

  json Container(const std::string& container) {
    json requests = json::object();
    if (Chance(95)) requests["cpu"] = absl::StrCat(Chance(3) ? 0 : Between(1, 10) * 50, "m");
    if (Chance(95)) requests["memory"] = absl::StrCat(Between(1, 8) * 64, "Mi");
    return {{"name", container}, {"image", "app"}, {"resources", {{"requests", requests}}}};
  }

  json PodSpec() {
    json spec = {{"containers", {Container("app")}}};
    if (Chance(35)) spec["containers"].push_back(Container("second"));
    if (Chance(25)) spec["initContainers"].push_back(Container("setup"));
    if (Chance(35))
      spec["initContainers"].emplace_back(Container("sidecar"))["restartPolicy"] = "Always";
    if (Chance(12))
      spec["resources"]["requests"] = Chance(50) ? json{{"cpu", "2100m"}} : json{{"memory", "3Gi"}};
    return spec;
  }

  void AddPod(const std::string& pod) {
    json spec = Chance(96) ? spec_ : PodSpec();
    spec["nodeName"] = "node";
    json status = {{"phase", "Running"}};
    if (Chance(20))
      status["phase"] =
          std::array{"Pending", "Pending", "Failed", "Succeeded", "Unknown"}[Between(0, 4)];
    const int started = Chance(80) ? 3600 : Between(20, 60);
    if (Chance(97)) status["startTime"] = Ago(started);
    if (Chance(97)) {
      status["conditions"].push_back(
          {{"type", "Ready"},
           {"status", Chance(80)   ? "True"
                      : Chance(80) ? "False"
                                   : "Unknown"},
           {"lastTransitionTime", Ago(std::max(0, started - Between(0, 45)))}});
    }
    scenario_.pods.push_back(
        {{{"metadata", {{"name", pod}, {"labels", Labels()}}}, {"spec", spec}}, status, Chance(5)});
    if (Chance(88)) AddUsage(pod);
  }

  void AddUsage(const std::string& pod) {
    json containers = json::array();
    for (const char* container : {"app", "second", "sidecar"}) {
      if (spec_.dump().find(absl::StrCat("\"name\":\"", container)) == std::string::npos ||
          Chance(2))
        continue;
      json usage = {{"memory", absl::StrCat(Near(150'000), "Ki")}};
      if (Chance(98))
        usage["cpu"] = absl::StrCat(int64_t{Near(140'000)} * 1000 + Between(0, 999), "n");
      containers.push_back({{"name", container}, {"usage", usage}});
    }
    scenario_.pod_metrics.push_back({{"apiVersion", "metrics.k8s.io/v1beta1"},
                                     {"kind", "PodMetrics"},
                                     {"metadata", {{"name", pod}, {"labels", Labels()}}},
                                     {"timestamp", Ago(0)},
                                     {"window", "15s"},
                                     {"containers", containers}});
  }

  json ResourceMetric() {
    const bool is_cpu = Chance(70);
    json source = {{"name", is_cpu ? "cpu" : "memory"}};
    source["target"] =
        Chance(70) ? json{{"type", "Utilization"}, {"averageUtilization", Between(2, 15) * 10}}
                   : json{{"type", "AverageValue"}, {"averageValue", is_cpu ? "200m" : "200Mi"}};
    if (Chance(70)) return {{"type", "Resource"}, {"resource", source}};
    source["container"] = std::array{"app", "app", "second", "sidecar"}[Between(0, 3)];
    return {{"type", "ContainerResource"}, {"containerResource", source}};
  }

  json Metric(const std::string& metric) {
    if (Chance(60)) return ResourceMetric();
    const int type = Between(0, 2);
    const bool is_average = type == 0 || Chance(50);
    json source = {{"metric", {{"name", metric}}},
                   {"target",
                    {{"type", is_average ? "AverageValue" : "Value"},
                     {is_average ? "averageValue" : "value", "10"}}}};
    std::string selector;
    if (Chance(40)) {
      source["metric"]["selector"] = {{"matchLabels", {{"verb", "GET"}}}};
      selector = " verb=GET";
    }
    const auto value = [&] {
      return absl::StrCat(Near(type > 0 && is_average ? 40'000 : 10'000), "m");
    };
    std::map<std::string, std::string> values;
    std::string query = metric;
    if (type == 0) {
      query = absl::StrCat("pods/*/", metric, " app=", name());
      for (const HpaScenario::Pod& pod : scenario_.pods) {
        if (Chance(88)) values[pod.object["metadata"]["name"]] = value();
      }
    } else if (type == 1) {
      const bool of_namespace = Chance(30);
      source["describedObject"] =
          of_namespace
              ? json{{"apiVersion", "v1"}, {"kind", "Namespace"}, {"name", "other"}}
              : json{
                    {"apiVersion", "networking.k8s.io/v1"}, {"kind", "Ingress"}, {"name", "front"}};
      query =
          absl::StrCat(of_namespace ? "metrics/" : "ingresses.networking.k8s.io/front/", metric);
      values["front"] = value();
    } else {
      for (int i = Between(0, 9) / 3; i > 0; --i) values[absl::StrCat(i)] = value();
    }
    if (Chance(93)) scenario_.answers[absl::StrCat("default/", query, selector)] = values;
    scales_from_zero_ |= type > 0;
    return {{"type", std::array{"Pods", "Object", "External"}[type]},
            {std::array{"pods", "object", "external"}[type], source}};
  }

  json Rules() {
    if (Chance(25)) return nullptr;
    json rules = {{"stabilizationWindowSeconds", 0}};
    for (int i = Between(0, 2); i > 0; --i) {
      const bool is_percent = Chance(50);
      rules["policies"].push_back({{"type", is_percent ? "Percent" : "Pods"},
                                   {"value", is_percent ? Between(1, 12) * 10 : Between(1, 5)},
                                   {"periodSeconds", 60}});
    }
    if (Chance(50))
      rules["selectPolicy"] = std::array{"Max", "Min", "Min", "Disabled"}[Between(0, 3)];
    if (Chance(30)) rules["tolerance"] = absl::StrCat(Between(0, 6) * 50, "m");
    return rules;
  }

  std::mt19937 random_;
  HpaScenario scenario_;
  const absl::Time now_ = absl::Now();
  const int load_percent_ = std::array{15, 40, 70, 100, 130, 200, 500}[Between(0, 6)];
  json spec_;
  bool scales_from_zero_ = false;
};

}  // namespace

HpaScenario MakeHpaScenario(unsigned seed) { return Maker(seed).Make(); }

}  // namespace plimsoll::test
