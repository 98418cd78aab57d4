#include "estimator_core/estimate/fit/limits.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/estimate/fit/report.h"
#include "estimator_core/packing/domain_count.h"

namespace plimsoll::internal {
namespace {

constexpr size_t kMostLimits = 16;

// A rule has ended the count. Another ties with it if the count is the same without the first.
Obstacles RulesThatTie(Candidates only, const Filling& filling, const Room& room,
                       ShouldStop should_stop) {
  // The arithmetic applies a spread after all rules but caps on the total. If it has lowered the
  // count of single pods, the count without it is higher, and there is no need to work that out.
  const auto is_cause = [&](const DomainRule* rule) {
    return rule->is_spread() && rule->reason == filling.stopped_by;
  };
  const auto is_cap = [](const DomainRule* rule) { return rule->most_pods != 1; };
  if (only.pods.replicas == 1 && std::ranges::any_of(only.rules, is_cause) &&
      std::ranges::none_of(only.rules, is_cap))
    return {.rules = {*filling.stopped_by}};

  Obstacles obstacles;
  for (std::optional<Reason> last = filling.stopped_by; last;) {
    obstacles.rules.push_back(*last);
    std::erase_if(only.rules, [&](const DomainRule* rule) { return rule->reason == *last; });
    if (only.rules.empty() || obstacles.rules.size() == kMostLimits || should_stop()) break;
    const std::optional<Filling> without = CountByDomain(only.pods, only.rules, room, kMaxCount);
    const bool is_same = without && without->sets / only.pods.replicas == filling.sets;
    last = is_same ? without->stopped_by : std::nullopt;
  }
  return obstacles;
}

// No rule lowers the count, so in the end each node holds as many pods as it has room for.
Obstacles OnFullNodes(const Candidates& only, const Room& room) {
  std::vector<int32_t> placed;
  room.Count(only.pods, &placed);
  std::vector<DomainRule> filled;
  filled.reserve(only.rules.size());
  std::vector<const DomainRule*> rules;
  for (const DomainRule* before : only.rules) {
    DomainRule& rule = filled.emplace_back(*before);
    only.pods.eligible.ForEach([&](Slot slot) {
      const int32_t domain = rule.topology->domain_of[slot];
      if (domain != Topology::kNone) rule.counts[domain] += placed[slot];
    });
    rule.FindLowest();
    rules.push_back(&rule);
  }
  return FindObstacles(only.pods, rules, room, placed);
}

}  // namespace

std::vector<Reason> LimitsOnNodes(const Filling& filling, absl::Span<const Candidates> classes,
                                  const Room& room, ShouldStop should_stop) {
  std::vector<Obstacles> all = filling.obstacles;
  if (all.empty() && classes.size() == 1) {
    all.push_back(filling.stopped_by ? RulesThatTie(classes[0], filling, room, should_stop)
                                     : OnFullNodes(classes[0], room));
  }
  std::vector<Reason> limits;
  const auto add = [&](const Reason& limit) {
    if (limits.size() < kMostLimits && std::ranges::count(limits, limit) == 0)
      limits.push_back(limit);
  };
  for (const Obstacles& obstacles : all) {
    for (const std::string& resource : obstacles.resources) add(room.ShortageOf(resource));
    for (const Reason& rule : obstacles.rules) add(rule);
  }
  if (classes.size() > 1 && !should_stop()) {
    const Reason first =
        filling.stopped_by ? *filling.stopped_by : ScarcestResourceOfSet(classes, room);
    if (limits.empty()) limits.push_back(first);
    if (const auto it = std::ranges::find(limits, first); it != limits.end())
      std::rotate(limits.begin(), it, it + 1);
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
