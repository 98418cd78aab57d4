#include "test/bench/cluster_plan.h"

#include <array>

#include "absl/strings/str_cat.h"

namespace plimsoll::bench {
namespace {

// SplitMix64's output function: a fixed stand-in for a random number.
uint64_t Scrambled(uint64_t number) {
  number += 0x9e3779b97f4a7c15;
  number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
  number = (number ^ number >> 27) * 0x94d049bb133111eb;
  return number ^ number >> 31;
}

int64_t CpusOf(int node) { return int64_t{16} << Scrambled(node) % 3; }

std::string NodeName(int node) {
  return absl::StrCat("worker-", absl::Dec(node, absl::kZeroPad5), ".compute.internal");
}

// A node's chance is in proportion to its size.
int NodeFor(int64_t pod, int nodes) {
  for (uint64_t draw = Scrambled(~pod);; draw = Scrambled(draw)) {
    const auto node = static_cast<int>((draw >> 8) % nodes);
    if (static_cast<int64_t>(draw % 64) < CpusOf(node)) return node;
  }
}

}  // namespace

std::string ZoneName(int zone) { return absl::StrCat("east-", std::string(1, "abc"[zone])); }
std::string NamespaceName(int64_t workload) {
  return absl::StrCat("team-", Scrambled(workload) % kNamespaces);
}
std::string AppName(int64_t workload) { return absl::StrCat("service-", workload); }

NodePlan PlanNode(int number) {
  const int64_t cpus = CpusOf(number);
  return {.name = NodeName(number),
          .labels = {{kHostLabel, NodeName(number)},
                     {kZoneLabel, ZoneName(number % kZones)},
                     {kTypeLabel, absl::StrCat("standard-", cpus)},
                     {kPoolLabel, kPools.at(cpus / 32)},
                     {"kubernetes.io/os", "linux"},
                     {"kubernetes.io/arch", "amd64"}},
          .millicores = cpus * 1000 - 110,
          // Real nodes of one type differ a little.
          .mebibytes = cpus * 4096 - 2048 - number % 7,
          .tainted = number % 20 == 19};
}

PodPlan PlanPod(int64_t number, int nodes) {
  constexpr std::array<int64_t, 6> kMillicores = {50, 100, 250, 400, 500, 1000};
  constexpr std::array<int64_t, 6> kMebibytes = {128, 256, 512, 1024, 2048, 4096};
  const int64_t workload = number / kPodsPerWorkload;
  const int64_t ordinal = number % kPodsPerWorkload;
  const uint64_t draw = Scrambled(Scrambled(workload));
  const std::string revision = absl::StrCat(absl::Hex(draw >> 24, absl::kZeroPad10));
  PodPlan pod{.name_space = NamespaceName(workload),
              .app = AppName(workload),
              .node = NodeName(NodeFor(number, nodes)),
              .millicores = kMillicores[draw % 6],
              .mebibytes = kMebibytes[draw / 6 % 6],
              .one_per_node = workload % 20 < 2};
  pod.labels = {{kAppLabel, pod.app},
                {"app.kubernetes.io/component", "server"},
                {"app.kubernetes.io/version", absl::StrCat("1.", draw % 40, ".0")}};
  if (workload % 5 != 0) {
    pod.name = absl::StrCat(pod.app, "-", revision, "-", absl::Dec(ordinal, absl::kZeroPad5));
    pod.labels["pod-template-hash"] = revision;
    return pod;
  }
  pod.name = absl::StrCat(pod.app, "-", ordinal);
  pod.claim = "data-" + pod.name;
  pod.labels["controller-revision-hash"] = absl::StrCat(pod.app, "-", revision);
  pod.labels["statefulset.kubernetes.io/pod-name"] = pod.name;
  pod.labels["apps.kubernetes.io/pod-index"] = absl::StrCat(ordinal);
  return pod;
}

}  // namespace plimsoll::bench
