#include "estimator_core/scaling/down/screen.h"

#include <tuple>

#include "absl/strings/str_format.h"
#include "estimator_core/provisioning/held_room.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/scaling/roster.h"
#include "estimator_core/scaling/totals.h"

namespace plimsoll::internal {
namespace {

void SortLargestFirst(const StoredNode& node, std::vector<const StoredPod*>& pods) {
  std::vector<std::pair<double, const StoredPod*>> sized;
  sized.reserve(pods.size());
  const auto cpu = static_cast<double>(std::max<int64_t>(AmountOf(node.allocatable, kCpu), 1));
  const auto memory =
      static_cast<double>(std::max<int64_t>(AmountOf(node.allocatable, kMemory), 1));
  for (const StoredPod* pod : pods) {
    const Amounts& footprint = pod->spec->footprint;
    sized.emplace_back(-static_cast<double>(AmountOf(footprint, kCpu)) / cpu -
                           static_cast<double>(AmountOf(footprint, kMemory)) / memory,
                       pod);
  }
  std::ranges::sort(sized, {}, [](const auto& each) {
    return std::tie(each.first, each.second->name, each.second->identity->name_space);
  });
  std::ranges::transform(sized, pods.begin(), &std::pair<double, const StoredPod*>::second);
}

}  // namespace

absl::StatusOr<std::vector<std::vector<scaling::Member>>> NodeScreen::MembersFor(
    const Snapshot& snapshot, const scaling::ScaleDownQuestion& question, ShouldStop should_stop) {
  if (snapshot.Hides(Kind::kPodDisruptionBudget))
    return absl::FailedPreconditionError(
        "not allowed to read poddisruptionbudgets, without which no node is safe to drain");
  return FindMembers(snapshot, question.groups, should_stop);
}

NodeScreen::NodeScreen(const Snapshot& snapshot, const scaling::ScaleDownQuestion& question,
                       const std::vector<std::vector<scaling::Member>>& members)
    : snapshot_(snapshot),
      question_(question),
      budgets_(snapshot, question.evicts_in_turns),
      group_of_(snapshot.nodes->slots),
      is_starting_(snapshot.nodes->slots),
      as_it_is_(snapshot, snapshot.nodes->All(), {}) {
  for (size_t i = 0; i < members.size(); ++i) {
    const Roster roster(snapshot, question.groups[i], members[i], question.taints,
                        question.drain.now);
    for (const scaling::Member& member : members[i]) {
      group_of_[member.slot] = &question.groups[i];
      is_starting_[member.slot] = roster.IsStarting(member);
    }
  }
  snapshot.nominated_pods.ForEach([&](const auto& pod) {
    if (pod->priority >= question.drain.expendable_below) awaiting_pods_.insert(pod->node);
  });
  if (!question.held) return;
  for (const HeldRoom::Pods& pods : question.held->pods) {
    for (const auto& [slot, count] : pods.on_nodes) held_for_.try_emplace(slot, pods.request);
  }
}

bool NodeScreen::TakesPods(const StoredNode& node) const {
  return IsReady(node, question_.taints) && !scaling::HasTaint(node, scaling::kToBeDeletedTaint);
}

bool NodeScreen::IsEvicted(const StoredPod& pod) const {
  return pod.spec->role == StoredSpec::Role::kOrdinary && !IsDisregarded(pod, question_.drain);
}

std::vector<const StuckPod*> NodeScreen::PendingPods() const {
  std::vector<const StuckPod*> pending;
  snapshot_.stuck_pods.ForEach([&](const auto& pod) {
    if (question_.held && question_.held->Covers(*pod)) return;
    if (IsEvicted(*pod) && !snapshot_.HasPlaceFor(*pod)) pending.push_back(pod.get());
  });
  std::ranges::sort(pending, {},
                    [](const StuckPod* pod) { return std::tie(pod->name_space, pod->name); });
  return pending;
}

NodeScreen::Result NodeScreen::Screen(Slot slot, bool heeds_utilization, WhyNeeded why_needed) {
  const StoredNode& node = **snapshot_.stored_nodes.Find(slot);
  for (const StoredPod& pod : snapshot_.PodsOn(slot)) {
    __builtin_prefetch(pod.spec.get());
    __builtin_prefetch(pod.identity.get());
  }
  scaling::Utilization utilization =
      UtilizationOf(node, snapshot_.PodsOn(slot), question_, group_of_[slot]);
  if (!snapshot_.All<ResourceSlice>().empty())
    utilization = WithDevices(utilization, as_it_is_.devices(), slot);
  Result result{{&node, group_of_[slot], utilization.share}};
  std::optional<Reason> reason =
      WhyNodeStays(slot, result.verdict, heeds_utilization ? &utilization : nullptr);
  if (!reason) reason = why_needed(result.verdict);
  if (!reason) reason = WhyPodsStay(slot, result);
  if (!reason) reason = volumes_.WhyNodeStays(node, snapshot_.PodsOn(slot), question_.drain);
  result.verdict.reason = std::move(reason).value_or(Reason());
  return result;
}

std::optional<Reason> NodeScreen::WhyNodeStays(Slot slot,
                                               const scaling::ScaleDownPlan::Verdict& verdict,
                                               const scaling::Utilization* utilization) const {
  const StoredNode& node = *verdict.node;
  if (verdict.group == nullptr) return Reason{"notInGroup", "", "it is in no node group"};
  if (!question_.only_nodes.empty() && !question_.only_nodes.contains(node.name))
    return Reason{"notAsked", "", "it is not among the nodes asked about"};
  if (node.condition.scale_down_disabled) {
    constexpr const char* kAnnotation = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
    return Reason{"scaleDownDisabled", kAnnotation,
                  absl::StrCat("it has the annotation ", kAnnotation, "=true")};
  }
  if (const auto held = held_for_.find(slot); held != held_for_.end()) {
    return Reason{"provisioningRequest", held->second,
                  "it holds room for ProvisioningRequest " + held->second};
  }
  // The room that it lacks may be on a node that has been tainted for removal since it was granted.
  if (question_.held && !question_.held->short_of_room.empty()) {
    const std::string& request = question_.held->short_of_room;
    return Reason{"provisioningRequest", request,
                  absl::StrCat("ProvisioningRequest ", request, " lacks room")};
  }
  if (is_starting_[slot]) return Reason{"starting", "", "it is new, and cannot take its pods yet"};
  if (!IsReady(node, question_.taints) && !question_.removes_unready_nodes)
    return Reason{"unready", "", "it is not ready"};
  const double threshold =
      utilization != nullptr && utilization->is_of_gpu
          ? verdict.group->gpu_utilization_threshold.value_or(question_.gpu_utilization_threshold)
          : verdict.group->utilization_threshold.value_or(question_.utilization_threshold);
  if (utilization != nullptr && utilization->share > threshold) {
    return Reason{
        "utilization", std::string(utilization->resource),
        absl::StrFormat("its pods request %.4g%% of its %s, above the threshold of %.4g%%",
                        utilization->share * 100, utilization->resource, threshold * 100)};
  }
  if (awaiting_pods_.contains(node.name))
    return Reason{"nominatedPod", "", "kube-scheduler is making room on it for a pod"};
  return std::nullopt;
}

std::optional<Reason> NodeScreen::WhyPodsStay(Slot slot, Result& result) {
  std::optional<Reason> first;
  for (const StoredPod& pod : snapshot_.PodsOn(slot)) {
    if (IsDisregarded(pod, question_.drain)) continue;
    std::optional<Reason> reason = drain_.WhyPodBlocks(pod);
    if (reason && (!first || reason->subject < first->subject)) first = std::move(reason);
    if (IsEvicted(pod)) result.evicted.push_back(&pod);
  }
  if (first) return first;
  SortLargestFirst(*result.verdict.node, result.evicted);
  for (const StoredPod* pod : result.evicted) {
    if (pod->spec->safe_to_evict == StoredSpec::SafeToEvict::kYes || pod->identity->terminating)
      continue;
    if (const Reason* refusal = replacements_.WhyNoneWithinQuotas(*pod)) {
      const std::string name = scaling::NameOf(*pod);
      return Reason{"noReplacement", name,
                    absl::StrCat("pod ", name, " cannot be replaced: ", refusal->message)};
    }
  }
  return budgets_.WhyNot(result.evicted);
}

std::vector<std::string> NodeScreen::NotModelled(const RuleContext& context,
                                                 const std::vector<const StoredPod*>& moved) const {
  std::vector<std::string> names = context.AllNotModelled();
  NoteSetAsideOn(snapshot_, snapshot_.nodes->All(), names);
  NoteSetAside(snapshot_, Kind::kPodDisruptionBudget, "", "", names);
  NoteDevicesOutsideTotals(snapshot_, question_.limits, names);
  // A dump may have been made without these, and the moves then rest on a guess.
  std::set<Kind> needed;
  absl::flat_hash_set<const StoredSpec*> seen;
  for (const StoredPod* pod : moved) {
    const std::optional<Owner>& owner = pod->spec->controller;
    if (!seen.insert(pod->spec.get()).second || !owner) continue;
    if (const std::optional<Kind> kind = FindKind(owner->group, owner->kind)) needed.insert(*kind);
  }
  if (!moved.empty()) needed.insert(Kind::kPodDisruptionBudget);
  for (const Kind kind : needed) {
    if (!snapshot_.Lists(kind) && !NoteIfHidden(snapshot_, kind, names))
      names.push_back(absl::StrCat(NamesOf(kind).plural, " (the snapshot has none)"));
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace plimsoll::internal
