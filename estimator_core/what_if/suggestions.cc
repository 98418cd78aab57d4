#include "estimator_core/what_if/suggestions.h"

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/base/words.h"
#include "estimator_core/resources/format.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/admission/device_claims.h"
#include "estimator_core/rules/admission/quota.h"
#include "estimator_core/rules/scheduling/eligible_nodes.h"
#include "estimator_core/rules/scheduling/node_affinity.h"
#include "estimator_core/rules/scheduling/taints.h"
#include "estimator_core/scaling/up/node_pool.h"
#include "estimator_core/snapshot/amended.h"

namespace plimsoll::internal {
namespace {

constexpr size_t kMostTaintsTried = 8;
constexpr size_t kMostZonesTried = 6;
constexpr int64_t kMostNodesSuggested = 1000;

// The finest amount that is worth suggesting, in thousandths. `name` may be a quota's entry.
absl::int128 StepOf(absl::string_view name) {
  if (name == kCpu || absl::EndsWith(name, ".cpu")) return 1;
  const bool is_bytes = absl::EndsWith(name, kMemory) || absl::EndsWith(name, "storage");
  return absl::int128(1000) << (is_bytes ? 20 : 0);
}

class Suggester {
 public:
  Suggester(const Snapshot& snapshot, const Lack& lack, ComesOutWell comes_out_well,
            ShouldStop should_stop)
      : snapshot_(snapshot),
        lack_(lack),
        comes_out_well_(comes_out_well),
        should_stop_(should_stop) {}

  // Those that take the fewest tries come first.
  std::vector<Suggestion> All() && {
    RaiseMaxUnavailable();
    RaiseQuotas();
    TolerateTaints();
    for (const auto& [resource, amount] : lack_.pod.footprint) {
      if (resource != kPods) LowerRequest(resource, amount);
    }
    AddNodes();
    return std::move(found_);
  }

 private:
  bool Works(const Snapshot& snapshot, const WorkloadChange& change) const {
    return !should_stop_() && comes_out_well_(snapshot, change) && !should_stop_();
  }

  // The value nearest to `fails` that works, given that `good` does.
  std::optional<int64_t> Nearest(int64_t fails, int64_t good,
                                 absl::FunctionRef<bool(int64_t)> works) const {
    while (std::abs(good - fails) > 1) {
      const int64_t middle = fails + (good - fails) / 2;
      (works(middle) ? good : fails) = middle;
    }
    return should_stop_() ? std::nullopt : std::optional(good);
  }
  // The same, if `most` works at all.
  std::optional<int64_t> Least(int64_t fails, int64_t most,
                               absl::FunctionRef<bool(int64_t)> works) const {
    return most > fails && works(most) ? Nearest(fails, most, works) : std::nullopt;
  }

  void RaiseMaxUnavailable() {
    if (!lack_.max_unavailable) return;
    const std::optional<int64_t> least = Least(
        *lack_.max_unavailable, lack_.pods,
        [&](int64_t pods) { return Works(snapshot_, {.max_unavailable = ClampToCount(pods)}); });
    if (least)
      found_.push_back({"maxUnavailable", "", absl::StrCat(*least),
                        absl::StrCat("set maxUnavailable to ", *least)});
  }

  void RaiseQuotas() {
    const std::string& name_space = lack_.pod.profile.name_space;
    const auto quotas = snapshot_.All<ResourceQuota>().Under(name_space);
    for (const QuotaRoom& room : QuotaRooms(snapshot_, {name_space, {{lack_.pod.shape}}}, {})) {
      if (!room.refusal.empty()) continue;
      ResourceQuota quota = **std::ranges::find(quotas, room.quota, &ResourceQuota::name);
      const absl::int128 step = StepOf(room.entry);
      const Quantity ample =
          std::max(room.hard, quota.used.Get(room.entry)) + room.per_set * lack_.pods;
      const std::optional<int64_t> least =
          Least(ClampToAmount(room.hard.millis() / step), ClampToAmount(ample.millis() / step + 1),
                [&](int64_t steps) {
                  quota.hard[room.entry] = Quantity::FromMillis(steps * step);
                  AmendedSnapshot amended(snapshot_);
                  amended.Put(quota);
                  return Works(*amended, {});
                });
      if (!least) continue;
      const std::string value = FormatQuantity(Quantity::FromMillis(*least * step));
      found_.push_back({"quota", absl::StrCat(room.quota, "/", room.entry), value,
                        absl::StrCat("raise ", room.entry, " in ResourceQuota ", Quoted(room.quota),
                                     " from ", FormatQuantity(room.hard), " to ", value)});
    }
  }

  void TolerateTaints() {
    constexpr std::array kEffects = {"NoSchedule", "PreferNoSchedule", "NoExecute"};
    const NodeConstraints& constraints = lack_.pod.spec.constraints;
    const NodeSet matching = NodesMatchingAffinity(*snapshot_.nodes, constraints, should_stop_);
    size_t tried = 0;
    for (const auto& [taint, nodes] : snapshot_.nodes->by_taint) {
      NodeSet opened = snapshot_.nodes->None();
      opened.Add(nodes);
      opened.KeepOnly(matching);
      // Nobody should run pods on a node that is unwell or on its way out.
      if (taint.effect == TaintEffect::kPreferNoSchedule || scaling::IsPassing(taint.key) ||
          Tolerates(constraints.tolerations, taint) || opened.Count() == 0) {
        continue;
      }
      if (++tried > kMostTaintsTried) return;
      if (!Works(snapshot_, {.toleration = Toleration{taint.key, taint.value, taint.effect}}))
        continue;
      found_.push_back(
          {"toleration", taint.key, taint.value,
           absl::StrCat("tolerate the taint ", taint.key, taint.value.empty() ? "" : "=",
                        taint.value, ":", kEffects.at(static_cast<size_t>(taint.effect)))});
    }
  }

  // Of a template, only the container with the largest request is changed.
  WorkloadChange::Request LargestRequest(const std::string& resource, int64_t of_pod) const {
    const PodResources& pod = lack_.pod.spec.resources;
    if (pod.pod_level_requests.Has(resource))
      return {resource, std::nullopt, AmountOf(ToAmounts(pod.pod_level_requests), resource)};
    WorkloadChange::Request largest{resource, std::nullopt, pod.containers.empty() ? of_pod : 0};
    for (const auto* containers : {&pod.containers, &pod.init_containers}) {
      for (const ContainerResources& container : *containers) {
        const int64_t amount = AmountOf(ToAmounts(container.requests), resource);
        if (amount > largest.amount) largest = {resource, container.name, amount};
      }
    }
    return largest;
  }

  void LowerRequest(const std::string& resource, int64_t of_pod) {
    // Huge pages come in whole pages, and few programs can do with fewer.
    if (IsHugePages(resource)) return;
    const WorkloadChange::Request now = LargestRequest(resource, of_pod);
    const auto step = static_cast<int64_t>(StepOf(resource) / QuantityOf(resource, 1).millis());
    const auto works = [&](int64_t steps) {
      return Works(snapshot_,
                   {.request = WorkloadChange::Request{resource, now.container, steps * step}});
    };
    // It goes down by stages, since a LimitRange may refuse the lowest. A request of less than a
    // sixteenth would be no advice.
    int64_t fails = (now.amount - 1) / step + 1;
    for (const int64_t divisor : {2, 4, 16}) {
      const int64_t steps = std::max<int64_t>(now.amount / step / divisor, 1);
      if (steps >= fails) return;
      if (!works(steps)) {
        fails = steps;
        continue;
      }
      if (const std::optional<int64_t> most = Nearest(fails, steps, works)) {
        const std::string value = FormatQuantity(QuantityOf(resource, *most * step));
        found_.push_back(
            {"request", resource, value,
             absl::StrCat("lower the ", resource, " request of ",
                          now.container ? "container " + Quoted(*now.container) : "the pod",
                          " from ", FormatQuantity(QuantityOf(resource, now.amount)), " to ",
                          value)});
      }
      return;
    }
  }

  // In each zone, the largest node that the pod may use, and one with devices if it claims any.
  std::vector<scaling::Member> ModelNodes() const {
    NodeSet nodes = EligibleNodes(*snapshot_.nodes, lack_.pod.spec.constraints, should_stop_);
    for (const Slot slot : lack_.lost_nodes) nodes.Erase(slot);
    std::map<absl::string_view, scaling::Member> by_zone;
    const auto size_of = [&](const StoredNode& node) {
      const bool has_devices = !snapshot_.All<ResourceSlice>().Under(node.name).empty();
      return std::tuple(has_devices == !lack_.pod.spec.resource_claims.empty(),
                        AmountOf(node.allocatable, kCpu), AmountOf(node.allocatable, kMemory));
    };
    nodes.ForEach([&](Slot slot) {
      const StoredNode& node = **snapshot_.stored_nodes.Find(slot);
      const auto is_offered = [&](const auto& need) {
        return AmountOf(node.allocatable, need.first) >= need.second ||
               ClassForExtendedResource(snapshot_, need.first) != nullptr;
      };
      if (!node.condition.ready || !std::ranges::all_of(lack_.pod.footprint, is_offered)) return;
      scaling::Member& model =
          by_zone[node.labels.Find("topology.kubernetes.io/zone").value_or("")];
      if (model.node == nullptr || size_of(node) > size_of(*model.node)) model = {slot, &node};
    });
    std::vector<scaling::Member> models;
    for (const auto& [zone, model] : by_zone) {
      if (models.size() < kMostZonesTried) models.push_back(model);
    }
    return models;
  }

  // The nodes are shared out evenly among the pools.
  bool WorksWithNodes(absl::Span<const NodePool> pools, int64_t count) const {
    AmendedSnapshot amended(snapshot_);
    for (int64_t i = 0; i < std::ssize(pools); ++i) {
      const NodePool& pool = pools[i];
      amended.AddNodes(pool.node_template.node, pool.daemons, pool.node_template.like,
                       (count + std::ssize(pools) - 1 - i) / std::ssize(pools),
                       pool.node_template.slices);
    }
    return Works(*amended, {});
  }

  // It tries each zone by itself, and all zones in turn.
  void AddNodes() {
    const scaling::NodeGroup group;
    std::vector<NodePool> pools;
    std::vector<std::string> not_modelled;
    for (const scaling::Member& model : ModelNodes()) {
      if (std::optional<NodePool> pool =
              NodePoolFor(snapshot_, group, {model}, absl::InfiniteFuture(), not_modelled))
        pools.push_back(*std::move(pool));
    }
    std::vector<absl::Span<const NodePool>> ways;
    ways.reserve(pools.size() + 1);
    for (const NodePool& pool : pools) ways.emplace_back(&pool, 1);
    if (pools.size() > 1) ways.emplace_back(pools);

    int64_t most = std::min(lack_.pods, kMostNodesSuggested);
    std::optional<Suggestion> best;
    for (const absl::Span<const NodePool> way : ways) {
      const std::optional<int64_t> least =
          Least(0, most, [&](int64_t count) { return WorksWithNodes(way, count); });
      if (!least) continue;
      most = *least - 1;
      const std::string like = absl::StrJoin(
          way.first(std::min<size_t>(way.size(), *least)), ", ",
          [](std::string* out, const NodePool& pool) { *out += pool.node_template.like; });
      best = {"nodes", like, absl::StrCat(*least),
              absl::StrCat("add ", Counted(*least, "node"), " like ", like,
                           way.size() > 1 ? ", in turn" : "")};
    }
    if (best) found_.push_back(*best);
  }

  const Snapshot& snapshot_;
  const Lack& lack_;
  const ComesOutWell comes_out_well_;
  const ShouldStop should_stop_;
  std::vector<Suggestion> found_;
};

}  // namespace

void WorkloadChange::ApplyTo(PodTemplate& pod) const {
  if (toleration) pod.constraints.tolerations.push_back(*toleration);
  if (!request) return;
  const Quantity amount = QuantityOf(request->resource, request->amount);
  if (!request->container) pod.resources.pod_level_requests[request->resource] = amount;
  for (auto* containers : {&pod.resources.containers, &pod.resources.init_containers}) {
    for (ContainerResources& container : *containers) {
      if (container.name != request->container) continue;
      container.requests[request->resource] = amount;
      // Its limit must equal its request.
      if (IsExtendedResource(request->resource)) container.limits[request->resource] = amount;
    }
  }
}

void WorkloadChange::ApplyTo(StoredSpec& spec) const {
  if (toleration) spec.constraints.tolerations.push_back(*toleration);
  for (auto& [resource, amount] : spec.footprint) {
    if (request && resource == request->resource) amount = request->amount;
  }
}

Lack LackOf(const StoredPod& pod, int64_t pods) {
  Lack lack{AsAdmitted(*pod.spec, *pod.identity), pods};
  lack.pod.shape = ShapeOfStored(*pod.spec);
  return lack;
}

std::vector<Suggestion> Suggest(const Snapshot& snapshot, const Lack& lack,
                                ComesOutWell comes_out_well, ShouldStop should_stop) {
  return Suggester(snapshot, lack, comes_out_well, should_stop).All();
}

}  // namespace plimsoll::internal
