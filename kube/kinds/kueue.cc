#include "kube/kinds/kueue.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/metadata.h"
#include "kube/convert/workloads.h"

namespace plimsoll::kube {
namespace {

using Levels = std::vector<std::string>;

std::set<std::string> RequiredLabelsOf(const v1::Workload& workload) {
  const auto annotation = [&](const char* suffix) {
    return AnnotationOf(workload.pod_template().metadata(), absl::StrCat(kPodSetPrefix, suffix));
  };
  std::set<std::string> labels = {annotation("required-topology"),
                                  annotation("slice-required-topology")};
  const ApiJson layers = ParseJsonToLimit(annotation("slice-required-topology-constraints"));
  for (const ApiJson& layer : ItemsAt(layers, {})) labels.insert(TextAt(layer, {"topology"}));
  labels.erase("");
  return labels;
}

// Of each Topology that has all the labels, its levels down to the narrowest of them.
std::set<Levels> LevelsFor(const std::set<std::string>& labels,
                           const std::vector<KeptObject>& topologies) {
  std::set<Levels> found;
  for (const KeptObject& topology : topologies) {
    Levels levels;
    std::set<std::string> lacking = labels;
    for (const YamlNode* level : topology.body->At("spec").At("levels").items) {
      if (lacking.empty()) break;
      lacking.erase(levels.emplace_back(level->TextOf("nodeLabel")));
    }
    if (lacking.empty()) found.insert(levels);
  }
  return found;
}

}  // namespace

bool RequiresTopology(const v1::Workload& workload) { return !RequiredLabelsOf(workload).empty(); }

void ApplyKueueTopology(ObjectSource& source, CountedWorkload& workload, Remarks& remarks) {
  if (workload.unit.empty() && workload.replicas > 0 && workload.type.kind != "Pod" &&
      !workload.parts.empty() && HasPodSetAnnotations(workload.parts[0].workload))
    workload.MakeWhole();
  for (CountedWorkload::Part& part : workload.parts) {
    const std::set<std::string> labels = RequiredLabelsOf(part.workload);
    if (labels.empty()) continue;
    if (!part.workload.gangs().empty()) {
      part.workload.add_not_modelled("Kueue's topology annotations beside an exclusive topology");
      continue;
    }
    const auto topologies = source.List({{"kueue.x-k8s.io", "Topology"}});
    const std::set<Levels> found =
        LevelsFor(labels, topologies.value_or(std::vector<KeptObject>()));
    if (found.size() == 1) {
      part.workload.mutable_topology_levels()->Add(found.begin()->begin(), found.begin()->end());
      continue;
    }
    const std::string why = !topologies.ok() ? std::string(topologies.status().message())
                            : found.empty()  ? "no Kueue Topology is known to have it"
                                             : "several Kueue Topologies have it, at other levels";
    const std::string text =
        absl::StrCat(workload.Title(), ": each value of ", Quoted(absl::StrJoin(labels, ", ")),
                     " is taken to be one domain: ", why);
    if (std::ranges::count(remarks, text, &Remark::text) == 0)
      remarks.push_back({Remark::Weight::kDoubt, text});
  }
}

}  // namespace plimsoll::kube
