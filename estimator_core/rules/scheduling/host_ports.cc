#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/rules/scheduling/filters.h"

namespace plimsoll {

void AddHostPorts(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  for (const PortUse& wanted : pod.profile.host_ports) {
    if (scene.HasStopped()) return;
    const auto takes_it = [&](const PodProfile& other) {
      return std::ranges::any_of(other.host_ports, [&](const PortUse& used) {
        return used.port == wanted.port && used.protocol == wanted.protocol &&
               (used.ip.empty() || wanted.ip.empty() || used.ip == wanted.ip);
      });
    };
    const std::string port = absl::StrCat(wanted.port, "/", wanted.protocol);
    DomainRule rule(
        DomainRule::Type::kAvoid,
        {"hostPort", port, absl::StrCat("host port ", port, ", which one pod a node can use")},
        scene.ByNode());
    scene.snapshot().pods.with_host_ports.ForEach([&](const PodGroup& group) {
      if (takes_it(*group.profile)) scene.Count(group, rule);
    });
    for (const auto& [nominee, slot] : scene.NomineesAhead(pod.priority)) {
      if (takes_it(nominee->profile)) ++rule.counts[slot];
    }
    scene.CountNewPods(takes_it, rule);
    conditions.rules.push_back(std::move(rule));
  }
}

}  // namespace plimsoll
