#include "estimator_core/hpa/selection.h"

namespace plimsoll::hpa {
namespace {

struct Selector {
  LabelBits required;
  const Autoscaler* autoscaler;
  Selection* selection;
};

// The controller learns of a selector only when it goes on to read the metrics.
bool ReadsMetrics(const Autoscaler& autoscaler) {
  const int32_t replicas = autoscaler.target->replicas;
  return !autoscaler.metrics.empty() && autoscaler.min_replicas <= replicas &&
         replicas <= autoscaler.max_replicas;
}

void Offer(const ScaledPod& pod, const std::vector<Selector>& selectors) {
  const LabelBits bits = pod.labels.Bits();
  const Selector* first = nullptr;
  for (const Selector& each : selectors) {
    if ((bits & each.required) != each.required ||
        !pod.labels.Match(each.autoscaler->target->selector))
      continue;
    each.selection->pods.push_back(&pod);
    if (pod.phase == ScaledPod::Phase::kGone || !ReadsMetrics(*each.autoscaler)) continue;
    if (first == nullptr) {
      first = &each;
    } else {
      first->selection->rival = each.autoscaler->name;
      each.selection->rival = first->autoscaler->name;
    }
  }
}

}  // namespace

std::vector<Selection> SelectPods(const std::vector<Autoscaler>& autoscalers,
                                  const std::map<std::string, std::vector<ScaledPod>>& pods) {
  std::vector<Selection> selections(autoscalers.size());
  std::map<std::string, std::vector<Selector>> by_namespace;
  for (size_t i = 0; i < autoscalers.size(); ++i) {
    const Autoscaler& each = autoscalers[i];
    if (each.target.ok())
      by_namespace[each.name_space].push_back(
          {BitsRequiredBy(each.target->selector), &each, &selections[i]});
  }
  for (const auto& [name_space, selectors] : by_namespace) {
    const auto local = pods.find(name_space);
    if (local == pods.end()) continue;
    for (const ScaledPod& pod : local->second) Offer(pod, selectors);
  }
  return selections;
}

}  // namespace plimsoll::hpa
