// Spark's and Flink's kinds, which size their pods in Java's units and may do so in a
// configuration.
#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/resources/quantity.h"
#include "kube/kinds/arithmetic.h"
#include "kube/kinds/pod_edits.h"

namespace plimsoll::kube {
namespace {

constexpr double kMebibyte = 1 << 20;

Field FirstSet(const Field& first, const Field& second) { return first.is_set() ? first : second; }

// In MiB, for such as "512m", "2gb" or "2Gi", which are all powers of 1024. `bare` is the bytes in
// a number without a unit.
double MebibytesIn(FieldReader& reader, const Field& field, double by_default,
                   double bare = kMebibyte) {
  if (!field.is_set()) return by_default;
  const std::string text = absl::AsciiStrToLower(reader.Text(field));
  const size_t end = std::min(text.find_first_not_of("0123456789. "), text.size());
  const std::string suffix = text.substr(end);
  const absl::string_view unit = absl::StripSuffix(absl::StripSuffix(suffix, "b"), "i");
  const size_t power = unit.empty() ? 0 : absl::string_view(" kmgt").find(unit);
  constexpr double kLargest = 1e12;
  double number = 0;
  if (unit.size() > 1 || power == absl::string_view::npos ||
      !absl::SimpleAtod(text.substr(0, end), &number) || number > kLargest) {
    reader.Fail(field, "must be a size such as 512m or 4g");
    return by_default;
  }
  const double bytes = number * (suffix.empty() ? bare : std::pow(1024.0, power));
  return std::min(bytes / kMebibyte, kLargest);
}

std::string InMebibytes(double amount) { return absl::StrCat(static_cast<int64_t>(amount), "Mi"); }

std::string QuantityIn(FieldReader& reader, const Field& field, const std::string& by_default) {
  if (!field.is_set()) return by_default;
  std::string text = reader.Text(field);
  if (const auto parsed = Quantity::Parse(text); !parsed.ok())
    reader.Fail(field, parsed.status().message());
  return text;
}

std::string SparkMemory(ObjectReader& reader, const std::string& role) {
  const Field own = reader.spec()[role];
  const Field conf = reader.spec()["sparkConf"];
  const auto setting = [&](const std::string& key) {
    return FirstSet(reader.Follow(own, key), conf.Key(absl::StrCat("spark.", role, ".", key)));
  };
  const absl::string_view language = reader.spec()["type"].text();
  double factor = language == "Python" || language == "R" ? 0.4 : 0.1;
  const Field stated = FirstSet(conf.Key(absl::StrCat("spark.", role, ".memoryOverheadFactor")),
                                FirstSet(reader.spec()["memoryOverheadFactor"],
                                         conf.Key("spark.kubernetes.memoryOverheadFactor")));
  if (stated.is_set() && (!absl::SimpleAtod(stated.text(), &factor) || !std::isfinite(factor) ||
                          factor < 0 || factor > 1000)) {
    reader.Fail(stated, "must be a number such as 0.1");
    factor = 0;
  }
  const double heap = MebibytesIn(reader, setting("memory"), 1024);
  double total =
      heap + MebibytesIn(reader, setting("memoryOverhead"), std::max(heap * factor, 384.0));
  if (role == "executor" && language == "Python")
    total += MebibytesIn(reader, conf.Key("spark.executor.pyspark.memory"), 0);
  if (role == "executor" && reader.Truth(conf.Key("spark.memory.offHeap.enabled")))
    total += MebibytesIn(reader, conf.Key("spark.memory.offHeap.size"), 0, /*bare=*/1);
  return InMebibytes(total);
}

void BuildSparkPod(ObjectReader& reader, CountedWorkload::Part& part) {
  const std::string& role = part.role;
  const Field own = reader.Follow(reader.spec(), role);
  const Field conf = reader.spec()["sparkConf"];
  k8s::PodTemplateSpec pod;
  reader.Into(own["template"], pod);
  const std::string name = pod.spec().containers().empty() ? "spark-kubernetes-" + role
                                                           : pod.spec().containers(0).name();
  k8s::PodTemplateSpec stated = part.workload.pod_template();
  k8s::PodSpec& spec = *stated.mutable_spec();
  reader.PartlyInto(own, spec);
  reader.Append(own["sidecars"], *spec.mutable_containers());
  reader.Append(reader.spec()["volumes"], *spec.mutable_volumes());
  for (const auto& [key, value] : reader.Texts(reader.spec()["nodeSelector"]))
    spec.mutable_node_selector()->insert({key, value});
  for (const auto& [key, value] : reader.Texts(own["labels"]))
    stated.mutable_metadata()->mutable_labels()->insert({key, value});
  for (const auto& [key, value] : reader.Texts(own["annotations"]))
    stated.mutable_metadata()->mutable_annotations()->insert({key, value});

  const auto setting = [&](const char* key, const char* before, const char* after) {
    return FirstSet(own[key], conf.Key(absl::StrCat(before, role, after)));
  };
  const Field cpu = FirstSet(setting("coreRequest", "spark.kubernetes.", ".request.cores"),
                             setting("cores", "spark.", ".cores"));
  const Field cpu_limit = setting("coreLimit", "spark.kubernetes.", ".limit.cores");
  Amounts limits = {{"memory", SparkMemory(reader, role)}};
  if (own["gpu"].is_set()) {
    limits[reader.Text(reader.Required(own["gpu.name"]))] =
        absl::StrCat(reader.Count(own["gpu.quantity"], 0));
  }
  Amounts requests = limits;
  requests["cpu"] = QuantityIn(reader, cpu, "1");
  if (cpu_limit.is_set()) limits["cpu"] = QuantityIn(reader, cpu_limit, "");
  SetResources(requests, limits, ContainerNamed(name, *pod.mutable_spec()));
  MergePod(stated, pod);
  *part.workload.mutable_pod_template() = std::move(pod);
}

// Its keys are written with dots, or as nested mappings.
Field FlinkSetting(const ObjectReader& reader, const std::string& key) {
  const Field conf = reader.spec()["flinkConfiguration"];
  return FirstSet(conf.Key(key), conf[key]);
}

void BuildFlinkPod(ObjectReader& reader, CountedWorkload::Part& part) {
  const Field own = reader.Follow(reader.spec(), part.role);
  const std::string role = absl::AsciiStrToLower(part.role);
  k8s::PodTemplateSpec pod;
  k8s::PodTemplateSpec patch;
  reader.Into(reader.Follow(reader.spec(), "podTemplate"), pod);
  reader.Into(reader.Follow(own, "podTemplate"), patch);
  MergePod(patch, pod);
  MergePod(part.workload.pod_template(), pod);

  const Field cpu = FirstSet(own["resource.cpu"],
                             FirstSet(FlinkSetting(reader, "kubernetes." + role + ".cpu"),
                                      FlinkSetting(reader, "kubernetes." + role + ".cpu.amount")));
  const Field memory =
      FirstSet(own["resource.memory"], FlinkSetting(reader, role + ".memory.process.size"));
  Amounts amounts = {
      {"cpu", QuantityIn(reader, cpu, "1")},
      {"memory",
       InMebibytes(MebibytesIn(reader, memory, role == "jobmanager" ? 1600 : 1728, /*bare=*/1))}};
  if (const Field disk = own["resource.ephemeralStorage"]; disk.is_set())
    amounts["ephemeral-storage"] = QuantityIn(reader, disk, "");
  k8s::Container& container = ContainerNamed("flink-main-container", *pod.mutable_spec());
  SetResources(amounts, amounts, container);
  reader.Into(own["resources"], *container.mutable_resources());
  *part.workload.mutable_pod_template() = std::move(pod);
}

}  // namespace

void ReadSparkApplication(ObjectReader& reader) {
  reader.ReadParts();
  if (!reader.status().ok()) return;
  for (CountedWorkload::Part& part : reader.out.parts) BuildSparkPod(reader, part);
  const Field conf = reader.spec()["sparkConf"];
  const auto dynamic = [&](const std::string& key) {
    return FirstSet(reader.spec()["dynamicAllocation"][key],
                    conf.Key("spark.dynamicAllocation." + key));
  };
  const Field instances =
      FirstSet(reader.spec()["executor.instances"], conf.Key("spark.executor.instances"));
  int64_t executors = reader.Count(instances, 1);
  if (reader.Truth(dynamic("enabled"))) {
    executors = std::max({executors, reader.Count(dynamic("initialExecutors"), 0),
                          reader.Count(dynamic("minExecutors"), 0)});
    reader.not_modelled.insert("the executors that dynamicAllocation adds after the first");
  }
  reader.out.parts[1].workload.set_replicas(reader.Limited(instances, executors));
}

void ReadFlinkDeployment(ObjectReader& reader) {
  reader.ReadParts();
  if (!reader.status().ok()) return;
  for (CountedWorkload::Part& part : reader.out.parts) BuildFlinkPod(reader, part);
  v1::Workload& managers = reader.out.parts[1].workload;
  if (managers.replicas() > 0) return;
  if (!reader.spec()["job"].is_set()) {
    reader.not_modelled.insert("the task managers that a session cluster starts for its jobs");
    return;
  }
  const Field stated = reader.Follow(reader.spec(), "job.parallelism");
  int64_t tasks = reader.Count(stated, 0);
  if (tasks == 0) tasks = reader.Count(FlinkSetting(reader, "parallelism.default"), 1);
  const int64_t slots =
      std::max<int64_t>(reader.Count(FlinkSetting(reader, "taskmanager.numberOfTaskSlots"), 1), 1);
  managers.set_replicas(reader.Limited(stated, (tasks + slots - 1) / slots));
}

}  // namespace plimsoll::kube
