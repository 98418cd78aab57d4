#include "estimator_core/scaling/up/scale_up.h"

#include <map>
#include <random>
#include <ranges>
#include <tuple>

#include "estimator_core/base/errors.h"
#include "kube/convert/request_limits.h"
#include "kube/scaling/node_groups.h"
#include "kube/scaling/priorities.h"
#include "server/shared_handlers/cost.h"
#include "server/shared_handlers/fit.h"
#include "server/shared_handlers/hpa.h"
#include "server/shared_handlers/provision.h"
#include "server/shared_handlers/reason.h"
#include "server/shared_handlers/scaling.h"

namespace plimsoll::server {
namespace {

using scaling::Expander;
using scaling::ScaleUpPlan;
using scaling::ScaleUpQuestion;

constexpr size_t kMostNames = 100;

bool Uses(const ScaleUpQuestion& question, Expander expander) {
  return std::ranges::count(question.policy.expanders, expander) > 0;
}

size_t ReplicasIn(const std::vector<FitWorkload>& workloads) {
  size_t pods = 0;
  for (const FitWorkload& workload : workloads) pods += workload.replicas;
  return pods;
}

absl::Status CheckReplicas(absl::string_view field, const std::vector<FitWorkload>& workloads) {
  if (ReplicasIn(workloads) <= kube::kMaxPlannedPods) return absl::OkStatus();
  return kube::FieldError(
      field, absl::StrCat("ask for ", ReplicasIn(workloads), " replicas, and the limit is ",
                          kube::kMaxPlannedPods));
}

absl::Status ReadWorkloads(const v1::PlanScaleUpRequest& request, ShouldStop should_stop,
                           std::vector<FitWorkload>& out) {
  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("workloads", request.workloads_size(), kube::kMaxPlannedWorkloads));
  PLIMSOLL_ASSIGN_OR_RETURN(out, ConvertWorkloads(request.workloads(), should_stop));
  return CheckReplicas("workloads", out);
}

absl::StatusOr<ScaleUpQuestion> QuestionIn(const v1::PlanScaleUpRequest& request, absl::Time now,
                                           ShouldStop should_stop) {
  if (!(request.new_pod_scale_up_delay_seconds() >= 0))
    return kube::FieldError("new_pod_scale_up_delay_seconds", "must be 0 or more");
  ScaleUpQuestion question{
      .policy = {.balances = request.balance_similar_node_groups(),
                 .balancing_ignores = {request.balancing_ignore_labels().begin(),
                                       request.balancing_ignore_labels().end()}},
      .new_pod_delay = absl::Seconds(request.new_pod_scale_up_delay_seconds()),
      .now = now,
      .enforces_min_size = request.enforce_node_group_min_size()};
  PLIMSOLL_ASSIGN_OR_RETURN(question.groups, kube::ConvertNodeGroups(request.node_groups()));
  PLIMSOLL_ASSIGN_OR_RETURN(question.taints, kube::ConvertTaintKeys(request.taints()));
  PLIMSOLL_ASSIGN_OR_RETURN(question.limits, kube::ConvertLimits(request.limits()));
  PLIMSOLL_RETURN_IF_ERROR(ReadWorkloads(request, should_stop, question.workloads));
  if (request.has_expendable_pods_priority_cutoff())
    question.expendable_below = request.expendable_pods_priority_cutoff();
  if (!request.expander().empty()) {
    const auto chain = scaling::ParseExpanders(request.expander());
    if (!chain.ok()) return WithContext("expander", chain.status());
    question.policy.expanders = *chain;
  }
  if (request.has_seed() || Uses(question, Expander::kRandom))
    question.policy.seed = request.has_seed() ? request.seed() : std::random_device()();
  if (!request.priorities().empty())
    PLIMSOLL_RETURN_IF_ERROR(WithContext(
        "priorities", kube::AssignPriorities(request.priorities(), question.groups, should_stop)));
  return question;
}

// An expander with nothing to go by keeps every group, which its user should know.
void CompleteExpanders(const Snapshot& snapshot, const v1::PlanScaleUpRequest& request,
                       ShouldStop should_stop, ScaleUpQuestion& question,
                       v1::PlanScaleUpResponse& out) {
  if (Uses(question, Expander::kPriority)) {
    absl::Status status;
    if (request.priorities().empty())
      status = kube::AssignPriorities(snapshot, request.priorities_namespace(), question.groups,
                                      should_stop);
    if (std::ranges::none_of(question.groups,
                             [](const auto& group) { return group.priority.has_value(); })) {
      out.add_warnings(Printable(
          absl::StrCat("the priority expander prefers no group: ",
                       status.ok() ? "no pattern matches a group's name" : status.message())));
    }
  }
  for (const scaling::NodeGroup& group : question.groups) {
    if (Uses(question, Expander::kPrice) && !group.hourly_price)
      out.add_warnings(
          absl::StrCat("node group ", Quoted(group.name), " has no hourlyPrice, so it comes last"));
  }
}

void FillObstacles(const ScaleUpPlan::Obstacles& obstacles, const ScaleUpQuestion& question,
                   v1::PlanScaleUpResponse::Unplaced& out) {
  FillReason(obstacles.on_nodes, *out.mutable_reason());
  for (size_t i = 0; i < obstacles.on_groups.size(); ++i) {
    v1::PlanScaleUpResponse::Unplaced::Group& group = *out.add_groups();
    group.set_node_group(question.groups[i].name);
    FillReason(obstacles.on_groups[i], *group.mutable_reason());
  }
}

void FillUnplaced(const ScaleUpPlan& plan, const ScaleUpQuestion& question,
                  const std::vector<std::string>& names, ShouldStop should_stop,
                  v1::PlanScaleUpResponse& out) {
  constexpr size_t kMostEntries = 500;
  struct Entry {
    std::string name_space;
    std::string owner;
    size_t obstacles;
    int64_t pods = 0;
    std::vector<absl::string_view> names;
  };
  std::vector<Entry> entries;
  std::map<std::tuple<std::string, std::string, size_t>, size_t> positions;
  for (const ScaleUpPlan::Pods& pods : plan.pods) {
    if (pods.unplaced == 0) continue;
    Entry key{.obstacles = pods.obstacles};
    if (pods.sample == nullptr) {
      key.name_space = question.workloads[pods.workload].name_space;
      key.owner = names[pods.workload];
    } else {
      key.name_space = pods.sample->identity->name_space;
      if (const auto& owner = pods.sample->spec->controller)
        key.owner = absl::StrCat(owner->kind, "/", owner->name);
    }
    const auto [position, is_new] =
        positions.try_emplace({key.name_space, key.owner, key.obstacles}, entries.size());
    Entry& entry = is_new ? entries.emplace_back(std::move(key)) : entries[position->second];
    entry.pods += pods.unplaced;
    for (const StoredPod* pod : pods.each | std::views::reverse | std::views::take(pods.unplaced))
      entry.names.emplace_back(pod->name);
    out.set_unplaced_pods(ClampToCount(out.unplaced_pods() + pods.unplaced));
  }

  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    return std::tie(b.pods, a.name_space, a.owner, a.names) <
           std::tie(a.pods, b.name_space, b.owner, b.names);
  });
  for (Entry& entry : absl::MakeSpan(entries).subspan(0, kMostEntries)) {
    if (should_stop()) return;
    v1::PlanScaleUpResponse::Unplaced& row = *out.add_unplaced();
    row.set_namespace_(Printable(entry.name_space));
    row.set_owner(Printable(entry.owner));
    row.set_pods(ClampToCount(entry.pods));
    std::ranges::sort(entry.names);
    for (const absl::string_view name : absl::MakeSpan(entry.names).subspan(0, kMostNames))
      row.add_pod_names(Printable(name));
    FillObstacles(plan.obstacles[entry.obstacles], question, row);
  }
}

void FillPlaced(const ScaleUpPlan& plan, v1::PlanScaleUpResponse& out) {
  const auto fill = [](const scaling::Option& option, auto& row) {
    row.set_node_group(option.group->name);
    row.set_nodes(option.nodes);
    row.set_pods(ClampToCount(option.pods));
  };
  for (const ScaleUpPlan::Increase& increase : plan.increases) {
    fill(increase, *out.add_increases());
    out.mutable_increases()->rbegin()->set_current_size(increase.size_before);
  }
  for (const scaling::Option& option : plan.options) {
    fill(option, *out.add_options());
    out.mutable_options()->rbegin()->set_waste(option.Waste());
  }
  int64_t on_existing = 0;
  int64_t on_upcoming = 0;
  for (const ScaleUpPlan::Step& step : plan.steps) {
    if (step.node != nullptr) {
      on_existing += step.count;
    } else if (plan.new_nodes[step.new_node].is_upcoming) {
      on_upcoming += step.count;
    }
  }
  out.set_pods_on_existing_nodes(ClampToCount(on_existing));
  out.set_pods_on_upcoming_nodes(ClampToCount(on_upcoming));
}

void FillCost(const ScaleUpPlan& plan, internal::Prices prices, v1::PlanScaleUpResponse& out) {
  const std::optional<double> hourly = plan.HourlyCost();
  if (!plan.lower_bound && (prices == internal::Prices::kNone || !hourly)) return;
  v1::Cost& cost = *out.mutable_cost();
  cost.set_hourly(internal::TidyCost(hourly.value_or(0)));
  if (plan.lower_bound) cost.set_lower_bound(internal::TidyCost(*plan.lower_bound));
  cost.set_in_cores(prices == internal::Prices::kInCores);
  cost.set_time_limit_reached(plan.reached_time_limit);
}

// Equal pods take the plan's steps in their order, and the last are the ones left over.
void NameServedPods(const ScaleUpPlan& plan, v1::PlanScaleUpResponse& out) {
  std::map<const scaling::NodeGroup*, v1::PlanScaleUpResponse::Increase*> rows;
  for (int i = 0; i < out.increases_size(); ++i)
    rows[plan.increases[i].group] = out.mutable_increases(i);
  std::vector<size_t> taken(plan.pods.size());
  for (const ScaleUpPlan::Step& step : plan.steps) {
    const size_t first = std::exchange(taken[step.pods], taken[step.pods] + step.count);
    if (step.node != nullptr || plan.new_nodes[step.new_node].is_upcoming) continue;
    v1::PlanScaleUpResponse::Increase& row = *rows.at(plan.new_nodes[step.new_node].group);
    const std::vector<const StoredPod*>& pods = plan.pods[step.pods].each;
    const size_t end =
        std::min({pods.size(), taken[step.pods], first + kMostNames - row.pod_names_size()});
    for (size_t i = first; i < end; ++i) {
      row.add_pod_names(Printable(absl::StrCat(pods[i]->identity->name_space, "/", pods[i]->name)));
    }
  }
}

bool PodsAreNew(const ScaleUpPlan& plan, absl::Time now) {
  bool all_are_new = !plan.pods.empty();
  std::optional<bool> those_with_gpus_are;
  for (const ScaleUpPlan::Pods& pods : plan.pods) {
    if (pods.sample == nullptr) return false;
    const auto all_under = [&](int seconds) {
      return std::ranges::all_of(pods.each, [&](const StoredPod* pod) {
        return absl::FromUnixSeconds(pod->times.created + seconds) > now;
      });
    };
    all_are_new = all_are_new && all_under(2);
    if (scaling::HasGpus(pods.sample->spec->footprint))
      those_with_gpus_are = those_with_gpus_are.value_or(true) && all_under(30);
  }
  return all_are_new || those_with_gpus_are.value_or(false);
}

}  // namespace

absl::StatusOr<v1::PlanScaleUpResponse> PlanScaleUp(const Clusters& clusters,
                                                    const v1::PlanScaleUpRequest& request,
                                                    absl::Time now, ShouldStop should_stop) {
  const std::string cluster = clusters.OrSole(request.cluster());
  PLIMSOLL_ASSIGN_OR_RETURN(auto snapshot, clusters.PinFresh(cluster));
  PLIMSOLL_ASSIGN_OR_RETURN(ScaleUpQuestion question, QuestionIn(request, now, should_stop));
  v1::PlanScaleUpResponse response;
  std::vector<std::string> names;
  for (const v1::Workload& workload : request.workloads()) names.push_back(workload.name());
  if (request.hpa_max()) {
    if (!names.empty()) return kube::FieldError("hpa_max", "cannot go with workloads");
    PLIMSOLL_ASSIGN_OR_RETURN(
        internal::LackingReplicas lacking,
        internal::ReadReplicasToMaximums(clusters, cluster, request.hpa_namespace(), should_stop));
    PLIMSOLL_RETURN_IF_ERROR(CheckReplicas("the autoscalers", lacking.workloads));
    response.set_hpa_replicas(ClampToCount(ReplicasIn(lacking.workloads)));
    for (const std::string& name : lacking.not_modelled) response.add_not_modelled(Printable(name));
    if (lacking.workloads.empty() && request.cheapest())
      response.mutable_cost()->set_lower_bound(0);
    if (lacking.workloads.empty()) return response;
    question.workloads = std::move(lacking.workloads);
    names = std::move(lacking.names);
    // Again, or a pod placed meanwhile would count both as placed and as room.
    PLIMSOLL_ASSIGN_OR_RETURN(snapshot, clusters.PinFresh(cluster));
  }
  PLIMSOLL_ASSIGN_OR_RETURN(
      const internal::Prices prices,
      internal::AssignPricesIn(*snapshot, request.prices(), request.cheapest(), question.groups,
                               should_stop));
  if (request.cheapest()) {
    PLIMSOLL_ASSIGN_OR_RETURN(
        question.cheapest_within,
        internal::TimeLimitOf(request.time_limit_seconds(), absl::Seconds(1)));
  } else {
    CompleteExpanders(*snapshot, request, should_stop, question, response);
  }
  question.admitted_workloads = request.admitted_workloads();
  if (request.has_holds()) {
    PLIMSOLL_ASSIGN_OR_RETURN(question.held,
                              internal::RoomHeldBy(*snapshot, request.holds(), should_stop));
  }
  PLIMSOLL_ASSIGN_OR_RETURN(ScaleUpPlan plan,
                            scaling::PlanScaleUp(*snapshot, question, should_stop));
  for (ScaleUpPlan::Pods& pods : plan.pods) {
    if (pods.unplaced > 0) std::ranges::sort(pods.each, {}, &StoredPod::name);
  }
  FillPlaced(plan, response);
  FillCost(plan, prices, response);
  NameServedPods(plan, response);
  response.set_pods_are_new(PodsAreNew(plan, now));
  FillUnplaced(plan, question, names, should_stop, response);
  if (should_stop()) return OutOfTime();
  for (const auto& [why, pods] : plan.ignored)
    (*response.mutable_ignored_pods())[why] = ClampToCount(pods);
  for (const std::string& name : plan.not_modelled) response.add_not_modelled(Printable(name));
  return response;
}

}  // namespace plimsoll::server
