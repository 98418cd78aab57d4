#include "estimator_core/scaling/consolidate/consolidate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <set>

#include "estimator_core/base/errors.h"
#include "estimator_core/base/words.h"
#include "estimator_core/scaling/consolidate/bound.h"
#include "estimator_core/scaling/consolidate/mover.h"
#include "estimator_core/scaling/consolidate/steps.h"

namespace plimsoll::internal {
namespace {

using Step = ConsolidationPlan::Step;

// Up to this many nodes that may go, every run of neighbours is tried, and so are all together.
constexpr size_t kFewCandidates = 64;

// Some nodes to empty in one step.
struct Batch {
  // What it saves for each eviction. Until it has been tried, that is a hope.
  double yield = 0;
  double saving = 0;
  std::vector<Slot> nodes;
  Mover::Manner manner;
  // Among many nodes a run takes too long to try twice. Its turn comes by what its nodes waste, and
  // it is then taken if it saves anything.
  bool goes_by_hope = false;
  // The earlier of equals is the better.
  size_t number = 0;

  bool operator<(const Batch& other) const {
    return std::tie(yield, saving, other.number) < std::tie(other.yield, other.saving, number);
  }
  void Rate(double saved, int64_t evictions) {
    saving = saved;
    yield = evictions == 0 ? std::numeric_limits<double>::infinity()
                           : saved / static_cast<double>(evictions);
  }
};

// It works in rounds, until one finds nothing. What a round tries follows from the estate alone, so
// a plan for the result finds nothing either.
class Consolidator {
 public:
  Consolidator(Estate& estate, const ConsolidationQuestion& question, ConsolidationPlan& plan,
               ShouldStop should_stop)
      : estate_(estate),
        question_(question),
        plan_(plan),
        should_stop_(should_stop),
        evictions_left_(question.most_evictions) {}

  void Run() {
    plan_.cost_before = estate_.Cost();
    EstateBound bound(estate_);
    worths_.resize(estate_.trial().classes());
    mover_.SetDestinations(Destinations());
    estate_.TakeHeldRoom(should_stop_);
    PlacePendingPods();
    // The bound may have a quarter of the time.
    const std::vector<int64_t> room_kept = KeepRoom();
    EstateBound::Result least = bound.Solve(room_kept, [&] { return TimeIsUp(0.25); });
    plan_.lower_bound = least.cost;
    worths_ = std::move(least.worths);
    if (!question_.survive.empty()) FindWhatIsStrandedAlready();
    while (RunRounds() && !IsOver()) {
      // A plan for the result would start from these.
      worths_ = EstateBound(estate_).Solve(room_kept, [&] { return TimeIsUp(); }).worths;
    }
    plan_.cost = estate_.Cost();
    for (const Estate::Site& site : estate_.sites()) plan_.nodes.push_back({site.name, site.group});
  }

 private:
  bool TimeIsUp(double share = 1) {
    const bool is_up = question_.time_used && question_.time_used() >= share;
    plan_.reached_time_limit |= is_up;
    return is_up || should_stop_();
  }
  bool IsOver() { return std::ssize(plan_.steps) >= question_.most_steps || TimeIsUp(); }

  // The millionths of its price that its pods do not pay for.
  double WasteOf(const Estate::Site& site) const {
    double worth = 0;
    for (const Estate::Resident& each : site.residents) worth += worths_[each.pod_class];
    // Rounded, so that the order in which pods came to a node cannot decide between equal nodes.
    return site.may_go && site.price() > 0 ? std::round((1 - worth / site.price()) * 1e6) : -1e18;
  }

  // The least wasteful first.
  std::vector<Slot> SitesThat(bool Estate::Site::* passes) const {
    std::vector<std::tuple<double, size_t, absl::string_view, Slot>> rated;
    for (Slot slot = 0; slot < estate_.sites().size(); ++slot) {
      const Estate::Site& site = estate_.sites()[slot];
      if (site.*passes)
        rated.emplace_back(WasteOf(site), site.residents.size(),
                           site.group != nullptr ? absl::string_view(site.group->name) : "", slot);
    }
    std::ranges::sort(rated);
    std::vector<Slot> slots(rated.size());
    std::ranges::transform(rated, slots.begin(),
                           [](const auto& each) { return std::get<3>(each); });
    return slots;
  }
  std::vector<Slot> Destinations() const { return SitesThat(&Estate::Site::takes_pods); }

  // kube-scheduler will give them their room before any evicted pod asks for it.
  void PlacePendingPods() {
    std::set<ClassId> fit_nowhere;
    for (const ClassId id : estate_.pending()) {
      const std::optional<Slot> slot =
          fit_nowhere.contains(id) || should_stop_() ? std::nullopt : mover_.FindNode(id);
      if (!slot) {
        fit_nowhere.insert(id);
        continue;
      }
      Estate::Site& site = estate_.sites()[*slot];
      site.residents.push_back({nullptr, id, estate_.trial().Bind(id, *slot)});
      if (std::exchange(site.may_go, false))
        plan_.kept.push_back({&estate_.trial().NodeAt(*slot),
                              site.group,
                              0,
                              {},
                              {"pendingPod", "", "a pending pod needs it"}});
    }
  }

  // Returns how many pods of each workload have room.
  std::vector<int64_t> KeepRoom() {
    std::vector<int64_t> kept;
    int64_t lacking = 0;
    for (const auto& [id, pods] : estate_.room_to_keep()) {
      for (kept.push_back(0); kept.back() < pods && !should_stop_(); ++kept.back()) {
        const std::optional<Slot> slot = mover_.FindNode(id);
        if (!slot) break;
        estate_.sites()[*slot].residents.push_back({nullptr, id, estate_.trial().Bind(id, *slot)});
      }
      lacking += pods - kept.back();
    }
    if (lacking > 0)
      plan_.warnings.push_back(
          absl::StrCat("there is no room to keep for ", Counted(lacking, "pod"), " even now"));
    return kept;
  }

  void FindWhatIsStrandedAlready() {
    stranded_ = StrandedByLossOfEach(estate_, question_.survive, {}, should_stop_);
    const auto worst =
        std::ranges::max_element(stranded_, {}, [](const auto& each) { return each.second; });
    if (worst == stranded_.end() || worst->second == 0) return;
    plan_.warnings.push_back(absl::StrCat("losing ", question_.survive, "=", worst->first,
                                          " strands ", Counted(worst->second, "pod"),
                                          " even now; no step makes that worse"));
  }

  bool StrandsNoMore(const Rearrangement& step) {
    if (question_.as_scheduled && !SchedulerFindsRoom(estate_.trial(), step)) return false;
    if (question_.survive.empty()) return true;
    const auto stranded =
        StrandedByLossOfEach(estate_, question_.survive, step, [&] { return TimeIsUp(); });
    return !TimeIsUp() && std::ranges::all_of(stranded, [&](const auto& each) {
      return each.second <= stranded_[each.first];
    });
  }

  // Each node alone, and runs of nodes that waste about as much, in one zone and in any.
  std::priority_queue<Batch> BatchesToTry() const {
    std::vector<Slot> nodes = SitesThat(&Estate::Site::may_go);
    std::ranges::reverse(nodes);
    const bool are_few = nodes.size() <= kFewCandidates;
    std::map<absl::string_view, std::vector<Slot>> by_zone;
    for (const Slot slot : nodes)
      by_zone[estate_.trial().NodeAt(slot).labels.Find("topology.kubernetes.io/zone").value_or("")]
          .push_back(slot);
    std::priority_queue<Batch> batches;
    std::set<std::pair<std::vector<Slot>, std::string>> seen;
    const auto add_one = [&](absl::Span<const Slot> run, const Mover::Manner& manner) {
      Batch batch{.nodes = {run.begin(), run.end()},
                  .manner = manner,
                  .goes_by_hope = !are_few && run.size() > 1,
                  .number = batches.size()};
      if (!seen.emplace(batch.nodes, manner.within).second) return;
      double hope = 0;
      int64_t evictions = 0;
      for (const Slot slot : run) {
        const Estate::Site& site = estate_.sites()[slot];
        hope += site.price() * (batch.goes_by_hope ? std::max(WasteOf(site), 0.0) / 1e6 : 1);
        evictions += site.Evictions();
      }
      batch.Rate(hope, evictions);
      batches.push(std::move(batch));
    };
    const auto add = [&](absl::Span<const Slot> run, bool at_length) {
      add_one(run, {at_length});
      // The room that other nodes have may be what lets the cluster survive.
      if (!question_.survive.empty()) add_one(run, {at_length, question_.survive});
    };
    const auto add_runs = [&](const std::vector<Slot>& in_order) {
      if (are_few) add(in_order, /*at_length=*/true);
      for (const size_t size : {1, 2, 3, 4, 8}) {
        for (size_t i = 0; i + size <= in_order.size(); i += are_few ? 1 : size)
          add(absl::MakeConstSpan(in_order).subspan(i, size), /*at_length=*/false);
      }
    };
    for (const auto& [zone, in_zone] : by_zone) add_runs(in_zone);
    if (are_few) add_runs(nodes);
    return batches;
  }

  bool BudgetsAllow(const std::vector<const StoredPod*>& pods) {
    return !estate_.screen().budgets().WhyNot(pods);
  }

  bool MayTry(const Batch& batch, const std::set<Slot>& have_taken_pods) {
    std::vector<const StoredPod*> pods;
    for (const Slot slot : batch.nodes) {
      const Estate::Site& site = estate_.sites()[slot];
      if (!site.may_go || have_taken_pods.contains(slot)) return false;
      for (const Estate::Resident& each : site.residents) {
        if (each.pod != nullptr) pods.push_back(each.pod);
      }
    }
    return std::ssize(pods) <= evictions_left_ && BudgetsAllow(pods);
  }

  double LeastSavingOf(const Batch& batch) const {
    // A step must be worth its trouble: the evictions, and paying twice while it lasts.
    constexpr double kLeastShare = 0.02;
    double price = 0;
    for (const Slot slot : batch.nodes) price += estate_.sites()[slot].price();
    return std::max(question_.least_saving * (1 - 1e-9), price * kLeastShare);
  }

  // True if any round has found something.
  bool RunRounds() {
    bool has_changed = false;
    while (!IsOver() && RunRound()) has_changed = true;
    return has_changed;
  }

  // Takes the batch with the best yield next. Room only shrinks meanwhile, so a yield that was
  // found earlier bounds the present one. True if it has taken any.
  bool RunRound() {
    mover_.SetDestinations(Destinations());
    std::set<Slot> have_taken_pods;
    bool has_changed = false;
    for (std::priority_queue<Batch> batches = BatchesToTry(); !batches.empty() && !IsOver();) {
      Batch batch = batches.top();
      batches.pop();
      if (!MayTry(batch, have_taken_pods)) continue;
      Trial::Checkpoint checkpoint(estate_.trial());
      const std::optional<Rearrangement> step =
          mover_.Empty(batch.nodes, LeastSavingOf(batch), batch.manner, [&] { return TimeIsUp(); });
      if (!step) continue;
      batch.Rate(step->saving, step->evictions);
      if (!batch.goes_by_hope && !batches.empty() && batch < batches.top()) {
        batches.push(std::move(batch));
      } else if (StrandsNoMore(*step)) {
        checkpoint.Keep();
        Take(*step);
        for (const Rearrangement::Arrival& each : step->arrivals) have_taken_pods.insert(each.to);
        has_changed = true;
      }
    }
    return has_changed;
  }

  void Take(const Rearrangement& made) {
    Step step{{made.added.begin(), made.added.end()},
              {made.drained.begin(), made.drained.end()},
              {},
              made.saving};
    for (const Slot slot : made.added) {
      estate_.NoteAdded(slot);
      mover_.AddDestination(slot);
    }
    for (const auto& [resident, from, to] : made.arrivals) {
      estate_.sites()[to].residents.push_back(resident);
      if (resident.pod != nullptr) step.moves.push_back({resident.pod, from, to});
    }
    for (const Slot slot : made.drained) {
      estate_.trial().RemoveNode(slot);
      estate_.NoteRemoved(slot);
    }
    evictions_left_ -= made.evictions;
    plan_.steps.push_back(std::move(step));
    while (JoinLastTwoSteps()) continue;
  }

  // A step may yield more than the one that made it possible. The two are then one.
  bool JoinLastTwoSteps() {
    std::vector<Step>& steps = plan_.steps;
    if (steps.size() < 2) return false;
    const Step& first = steps[steps.size() - 2];
    if (steps.back().SavingPerEviction() <= first.SavingPerEviction() * (1 + 1e-9)) return false;
    Step joined = Joined(first, steps.back());
    std::vector<const StoredPod*> pods(joined.moves.size());
    std::ranges::transform(joined.moves, pods.begin(), &ConsolidationPlan::Move::pod);
    // The joined moves have not been tried in that order, which matters to these rules.
    const auto depends_on_order = [](const StoredPod* pod) {
      return !pod->spec->spread.empty() || !pod->spec->affinity.empty();
    };
    if (joined.drained.size() > kFewCandidates || std::ranges::any_of(pods, depends_on_order) ||
        !BudgetsAllow(pods) || !estate_.HadRoomFor(joined.drained))
      return false;
    steps.pop_back();
    steps.back() = std::move(joined);
    return true;
  }

  Estate& estate_;
  const ConsolidationQuestion& question_;
  ConsolidationPlan& plan_;
  ShouldStop should_stop_;
  int64_t evictions_left_;
  std::vector<double> worths_;
  Mover mover_{estate_, worths_};
  // Before the first step, by the value of the label to survive.
  std::map<std::string, int64_t> stranded_;
};

}  // namespace

absl::StatusOr<ConsolidationPlan> Consolidate(const Snapshot& snapshot,
                                              const ConsolidationQuestion& question,
                                              ShouldStop should_stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto members,
                            NodeScreen::MembersFor(snapshot, question.rules, should_stop));
  if (!question.survive.empty() && snapshot.nodes->Labelled(question.survive).all.empty())
    return absl::NotFoundError("no node has the label " + Quoted(question.survive));
  ConsolidationPlan plan;
  Estate estate(snapshot, question, members, plan, should_stop);
  if (should_stop()) return OutOfTime();
  Consolidator(estate, question, plan, should_stop).Run();
  if (should_stop()) return OutOfTime();

  std::ranges::sort(plan.kept, {},
                    [](const auto& each) { return absl::string_view(each.node->name); });
  std::vector<const StoredPod*> moved;
  for (const Step& step : plan.steps) {
    for (const ConsolidationPlan::Move& move : step.moves) moved.push_back(move.pod);
  }
  std::set<std::string> names(plan.not_modelled.begin(), plan.not_modelled.end());
  std::ranges::copy(estate.screen().NotModelled(estate.trial().context(), moved),
                    std::inserter(names, names.end()));
  plan.not_modelled.assign(names.begin(), names.end());
  return plan;
}

}  // namespace plimsoll::internal
