#include "estimator_core/estimate/fit/limits.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/estimate/fit/explain.h"
#include "estimator_core/packing/count_by_domain.h"
#include "estimator_core/rules/scheduling/shortage.h"

namespace plimsoll::internal {
namespace {

constexpr size_t kMostLimits = 16;

// A rule ends the count. Any other that would end it there without that one ties with it.
Obstacles RulesThatTie(RuledClass ruled, const Filling& filling, const Room& room,
                       ShouldStop should_stop) {
  Obstacles obstacles;
  for (std::optional<Reason> last = filling.stopped_by; last;) {
    obstacles.rules.push_back(*last);
    std::erase_if(ruled.rules, [&](const DomainRule& rule) { return rule.reason == *last; });
    if (ruled.rules.empty() || obstacles.rules.size() == kMostLimits || should_stop()) break;
    const std::optional<Filling> without = CountByDomain(ruled, room, kMaxCount);
    const bool is_same = without && without->sets / ruled.pods.replicas == filling.sets;
    last = is_same ? without->stopped_by : std::nullopt;
  }
  return obstacles;
}

// No rule lowers the count, so in the end each node holds as many pods as it has room for.
Obstacles OnFullNodes(RuledClass ruled, const Room& room) {
  std::vector<int32_t> placed;
  room.Count(ruled.pods, &placed);
  for (DomainRule& rule : ruled.rules) {
    ruled.pods.eligible.ForEach([&](Slot slot) {
      const int32_t domain = rule.topology->domain_of[slot];
      if (domain != Topology::kNone) rule.counts[domain] += placed[slot];
    });
    rule.FindLowest();
  }
  return FindObstacles(ruled.pods, ruled.rules, room, placed);
}

}  // namespace

std::vector<Reason> LimitsOnNodes(const Filling& filling, const std::vector<RuledClass>& classes,
                                  const Room& room, ShouldStop should_stop) {
  std::vector<Obstacles> all = filling.obstacles;
  if (all.empty()) {
    all.push_back(filling.stopped_by ? RulesThatTie(classes[0], filling, room, should_stop)
                                     : OnFullNodes(classes[0], room));
  }
  std::vector<Reason> limits;
  const auto add = [&](const Reason& limit) {
    if (limits.size() < kMostLimits && std::ranges::count(limits, limit) == 0)
      limits.push_back(limit);
  };
  for (const Obstacles& obstacles : all) {
    for (const std::string& resource : obstacles.resources) add(ShortageOf(resource));
    for (const Reason& rule : obstacles.rules) add(rule);
  }
  if (classes.size() > 1 && !should_stop()) {
    const Reason first = filling.stopped_by ? *filling.stopped_by : ScarcestResource(classes, room);
    std::ranges::stable_partition(limits, [&](const Reason& each) { return each == first; });
  }
  return limits;
}

Reason Joined(const std::vector<Reason>& limits) {
  Reason joined = limits.front();
  for (size_t i = 1; i < limits.size(); ++i)
    absl::StrAppend(&joined.message, ", and equally by ", limits[i].message);
  return joined;
}

}  // namespace plimsoll::internal
