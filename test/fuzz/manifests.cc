// Every reader of a YAML or JSON file.

#include <sys/mman.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "kube/files/snapshot_file.h"
#include "kube/files/workload_file.h"
#include "kube/hpa/dumped.h"
#include "kube/hpa/inputs.h"
#include "kube/hpa/objects.h"
#include "kube/scaling/node_groups.h"
#include "test/fuzz/target.h"
#include "test/harness/files.h"
#include "test/harness/recorded_cases.h"

namespace plimsoll::fuzz {
namespace {

void ReadManifests(absl::string_view input) {
  static const int kFile = memfd_create("input", 0);
  Require(
      ftruncate(kFile, 0) == 0 && pwrite(kFile, input.data(), input.size(), 0) == std::ssize(input),
      "the input can be written");
  const std::string path = "/proc/self/fd/" + std::to_string(kFile);
  if (const auto snapshot = kube::LoadSnapshotFile(path, kAllKinds); snapshot.ok())
    Exercise(**snapshot);
  kube::WorkloadFiles files;
  kube::LoadWorkloads(path, files).IgnoreError();
  kube::LoadNodeGroups(path).IgnoreError();
  if (auto hpas = internal::DumpedHpas({path}).Get(Budget()); hpas.ok())
    kube::InputsFrom(*std::move(hpas), "");
}

std::vector<std::string> ManifestSeeds() {
  std::vector<std::string> seeds = {
      R"({"kind": "Pod", "apiVersion": "v1", "metadata": &m {<<: {name: a}}, "x": *m})"};
  for (const char* name :
       {"autoscalers", "cluster", "deployment", "growing-cluster", "node-groups"})
    seeds.push_back(test::Contents(test::SourcePath(absl::StrCat("examples/", name, ".yaml"))));
  for (const std::string& name : test::RecordedCaseNames("pod-"))
    seeds.push_back(test::Contents(test::RecordedCase(name).workload_file));
  return seeds;
}

}  // namespace

Target Manifests() { return {&ReadManifests, &ManifestSeeds}; }

}  // namespace plimsoll::fuzz
