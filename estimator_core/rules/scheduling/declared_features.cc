// Some fields of a pod need a kubelet that declares a feature, in its Node's
// status.declaredFeatures. kube-scheduler checks that from Kubernetes 1.35.

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "estimator_core/rules/table.h"

namespace plimsoll::internal {
namespace {

// A fact of the pod, and the feature that it needs.
constexpr std::array<std::pair<const char*, const char*>, 2> kFeatureForFact = {{
    {"restartPolicyRules=RestartAllContainers", "RestartAllContainersOnContainerExits"},
    {"hostNetwork,hostUsers=true,false", "UserNamespacesHostNetworkSupport"},
}};

void KeepToNodesDeclaring(RuleContext& context, const std::string& feature, Constraints& out) {
  const LabelledNodes& declaring =
      context.index().Labelled(absl::StrCat(kNodeFact, "declaredFeatures"));
  if (declaring.all.empty()) {
    // The cluster may be too old for the filter, or the snapshot saved without the field.
    context.not_modelled().push_back(
        absl::StrCat("the node feature ", feature, " (no node declares any)"));
    return;
  }
  NodeSet nodes = context.index().None();
  for (const auto& [list, with_list] : declaring.by_value) {
    const std::vector<std::string> features = absl::StrSplit(list, ',');
    if (std::ranges::count(features, feature) > 0) nodes.Add(with_list);
  }
  out.KeepTo({"nodeFeature", feature, "nodes that do not declare the feature " + feature}, nodes,
             context.present());
}

}  // namespace

SchedulingRule DeclaredFeaturesRule() {
  return {.constrain = [](RuleContext& context, const AdmittedPod& pod, Constraints& out) {
    for (const auto& [fact, feature] : kFeatureForFact) {
      if (std::ranges::count(pod.spec.constraints.facts, fact) > 0)
        KeepToNodesDeclaring(context, feature, out);
    }
  }};
}

}  // namespace plimsoll::internal
