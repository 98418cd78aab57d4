#pragma once

#include "estimator_core/packing/domain_rule.h"
#include "estimator_core/rules/context.h"

namespace plimsoll {

class Scene : public internal::RuleContext {
 public:
  using RuleContext::RuleContext;
};

// See internal::Constraints.
struct Conditions {
  using Barrier = internal::Constraints::Barrier;

  std::vector<Barrier> barriers;
  std::vector<DomainRule> rules;
  // The pod's own volumes, by CSI driver.
  std::map<std::string, int64_t> attachments;
  std::optional<Reason> impossible;
  bool stricter_than_scheduler = false;

  void Bar(Reason reason, NodeSet nodes) {
    barriers.push_back({std::move(reason), std::move(nodes)});
  }
  void KeepTo(Reason reason, const NodeSet& allowed, const Scene& scene) {
    NodeSet others = scene.present();
    others.Remove(allowed);
    Bar(std::move(reason), std::move(others));
  }
};

}  // namespace plimsoll
