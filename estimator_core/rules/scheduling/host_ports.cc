#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/rules/table.h"

namespace plimsoll::internal {
namespace {

void AvoidHostPorts(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  for (const PortUse& wanted : pod.profile.host_ports) {
    if (context.HasStopped()) return;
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
        context.ByNode());
    context.snapshot().pods.with_host_ports.ForEach([&](const PodGroup& group) {
      if (takes_it(*group.profile)) context.Count(group, rule);
    });
    for (const auto& [nominee, slot] : context.NomineesAhead(pod.priority)) {
      if (takes_it(nominee->profile)) rule.Count(slot, 1);
    }
    context.CountNewPods(takes_it, rule);
    out.rules.push_back(std::move(rule));
  }
}

}  // namespace

SchedulingRule HostPortRule() { return {.constrain = AvoidHostPorts, .eviction_lifts = true}; }

}  // namespace plimsoll::internal
