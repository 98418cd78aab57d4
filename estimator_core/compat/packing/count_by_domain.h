#pragma once

#include "estimator_core/packing/domain_count.h"
#include "estimator_core/packing/ruled_class.h"

namespace plimsoll {

// See internal::CountByDomain.
inline std::optional<Filling> CountByDomain(const RuledClass& ruled, const Room& room,
                                            int32_t limit) {
  std::vector<const DomainRule*> rules;
  rules.reserve(ruled.rules.size());
  for (const DomainRule& rule : ruled.rules) rules.push_back(&rule);
  return internal::CountByDomain(ruled.pods, rules, room, limit);
}

}  // namespace plimsoll
