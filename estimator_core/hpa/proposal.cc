#include "estimator_core/hpa/proposal.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/base/words.h"
#include "estimator_core/hpa/samples.h"
#include "estimator_core/hpa/traps.h"
#include "estimator_core/resources/format.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll::hpa {
namespace {

using Phase = ScaledPod::Phase;

double Millis(Quantity amount) { return static_cast<double>(amount.millis()); }

int32_t RoundedUp(double replicas) {
  return replicas > 0 ? static_cast<int32_t>(std::min<double>(std::ceil(replicas), kMaxCount)) : 0;
}

// What a per-pod metric adds up.
struct Totals {
  Quantity usage;
  Quantity request;
  int64_t pods = 0;
};

class Calculation {
 public:
  Calculation(const Metric& metric, const Situation& situation, Proposal& out)
      : metric_(metric), situation_(situation), current_(situation.target.replicas), out_(out) {}

  absl::StatusOr<int32_t> Replicas() {
    PLIMSOLL_RETURN_IF_ERROR(metric_.values.status());
    if (metric_.source != Metric::Source::kObject && metric_.source != Metric::Source::kExternal)
      return PerPod();
    if (metric_.values->empty()) return absl::NotFoundError("the metrics API gave no value");
    Quantity value;
    for (const Metric::Value& each : *metric_.values)
      value = value + UnderLoad(each.amount, situation_.settings);
    return metric_.target == Metric::Target::kValue ? ByValue(value) : ByAverageValue(value);
  }

 private:
  template <typename... Parts>
  void Say(const Parts&... parts) {
    out_.steps.push_back(absl::StrCat(parts...));
  }

  std::string Text(Quantity amount) const { return FormatRoughly(amount, metric_.resource); }
  bool IsUtilization() const { return metric_.target == Metric::Target::kUtilization; }

  bool IsTolerated(double ratio) {
    const double low = 1 - situation_.tolerance_down;
    const double high = 1 + situation_.tolerance_up;
    const bool is_within = low <= ratio && ratio <= high;
    Say("The ratio ", ratio, is_within ? " is within" : " is outside", " the tolerance of ", low,
        " to ", high);
    return is_within;
  }

  int32_t Times(double ratio, int64_t pods, absl::string_view which) {
    const double product = ratio * static_cast<double>(pods);
    const bool is_nearly_whole =
        product != std::floor(product) && product - std::floor(product) < 1e-9;
    Say(ratio, " x ", Counted(pods, which),
        is_nearly_whole ? ", which in floating point is just over " : " = ", product,
        ", rounded up to ", RoundedUp(product));
    return RoundedUp(product);
  }

  absl::Status RequirePods() const {
    const bool any = std::ranges::any_of(
        situation_.pods, [](const ScaledPod* pod) { return pod->phase != Phase::kGone; });
    return any ? absl::OkStatus() : absl::NotFoundError("the target's selector matches no pod");
  }

  absl::StatusOr<int32_t> ByValue(Quantity value) {
    const double ratio = out_.ratio.emplace(Millis(value) / Millis(metric_.goal));
    Say("The value is ", Text(value), ", against a target of ", Text(metric_.goal));
    if (current_ == 0) return RoundedUp(ratio);
    if (IsTolerated(ratio)) return current_;
    PLIMSOLL_RETURN_IF_ERROR(RequirePods());
    return Times(ratio,
                 std::ranges::count_if(situation_.pods,
                                       [](const ScaledPod* pod) {
                                         return pod->phase == Phase::kRunning && pod->readiness &&
                                                pod->readiness->is_ready == true;
                                       }),
                 "ready pod");
  }

  // Within the tolerance this keeps the pods that exist, which need not be as many as are wanted.
  int32_t ByAverageValue(Quantity value) {
    const int32_t existing = situation_.target.status_replicas;
    Say("The value is ", Text(value), ", against a target of ", Text(metric_.goal), " for each of ",
        Counted(existing, "pod"));
    if (existing > 0 &&
        IsTolerated(out_.ratio.emplace(Millis(value) / (Millis(metric_.goal) * existing))))
      return existing;
    const double replicas = Millis(value) / Millis(metric_.goal);
    Say(Text(value), " / ", Text(metric_.goal), " = ", replicas, ", rounded up to ",
        RoundedUp(replicas));
    return RoundedUp(replicas);
  }

  double RatioOf(const Totals& totals) {
    if (!IsUtilization()) {
      const Quantity average = Quantity::FromMillis(totals.usage.millis() / totals.pods);
      Say(Text(totals.usage), " / ", Counted(totals.pods, "pod"), " = ", Text(average),
          " each, against a target of ", Text(metric_.goal));
      return Millis(average) / Millis(metric_.goal);
    }
    const auto percent = static_cast<double>(totals.usage.millis() * 100 / totals.request.millis());
    const double goal = Millis(metric_.goal) / 1000;
    Say("Sum of usage ", Text(totals.usage), " / sum of requests ", Text(totals.request), " = ",
        percent, "%, rounded down, against a target of ", goal, "%");
    return percent / goal;
  }

  // Requires: RequireRequests has passed.
  Quantity Request(const ScaledPod& pod) const {
    return IsUtilization() ? *RequestOf(pod, metric_) : Quantity();
  }

  // Of every pod, even one that is set aside.
  absl::Status RequireRequests() {
    bool has_warned = false;
    for (const ScaledPod* pod : situation_.pods) {
      if (!IsUtilization() || pod->phase == Phase::kGone) continue;
      if (LacksContainer(*pod, metric_) && !std::exchange(has_warned, true)) {
        out_.traps.push_back(absl::StrCat(
            "Pod ", Quoted(pod->name), " has no container ", Quoted(metric_.container),
            ". Kubernetes 1.34 takes its request for 0, and later releases fail the metric."));
      }
      if (absl::Status status = RequestOf(*pod, metric_).status(); !status.ok()) {
        out_.traps.push_back(absl::StrCat("The autoscaler cannot scale on ", metric_.description,
                                          ", since ", status.message(),
                                          ". One such container, even in a failed pod, stops it."));
        return status;
      }
    }
    return absl::OkStatus();
  }

  void Describe(const SortedPods& sorted) {
    for (const PodsSetAside& group : out_.set_aside = sorted.set_aside) {
      Say("Set aside: ", Counted(group.count, "pod"), " ", group.why, " (",
          absl::StrJoin(group.names, ", "),
          std::cmp_less(group.names.size(), group.count) ? ", ...)" : ")");
    }
    if (metric_.source == Metric::Source::kPods) return;
    out_.containers = UseByContainer(metric_, sorted.counted, situation_.settings);
    for (const ContainerUse& each : out_.containers) {
      Say(each.is_sidecar ? "Sidecar " : "Container ", Quoted(each.name), " uses ",
          Text(each.usage), " in all, and requests ",
          each.request ? Text(*each.request) : "nothing in some pod");
    }
  }

  absl::StatusOr<int32_t> PerPod() {
    PLIMSOLL_RETURN_IF_ERROR(RequirePods());
    const SortedPods sorted = SortPods(metric_, situation_.pods, situation_.settings);
    Describe(sorted);
    PLIMSOLL_RETURN_IF_ERROR(RequireRequests());
    if (sorted.counted.empty()) return absl::NotFoundError("no ready pod has a sample");

    Totals totals{.pods = std::ssize(sorted.counted)};
    int64_t ready = 0;
    for (const auto& [pod, usage] : sorted.counted) {
      const bool exists = pod->phase != Phase::kGone;
      if (exists || !IsUtilization()) totals.usage = totals.usage + usage;
      if (exists) totals.request = totals.request + Request(*pod);
      ready += exists ? 1 : 0;
    }
    if (IsUtilization()) {
      if (!totals.request.positive())
        return absl::NotFoundError("the sampled pods' requests add up to 0");
      std::ranges::move(SkewsIn(metric_, out_.containers, std::max(situation_.tolerance_up, 0.1)),
                        std::back_inserter(out_.traps));
    }
    const double ratio = out_.ratio.emplace(RatioOf(totals));
    if (sorted.missing.empty() && (sorted.unready.empty() || ratio <= 1))
      return IsTolerated(ratio) ? current_ : Times(ratio, ready, "pod");
    FillIn(sorted, ratio, totals);
    return Cautiously(ratio, totals);
  }

  // Gives the pods without a usable sample the usage that argues against the change.
  void FillIn(const SortedPods& sorted, double ratio, Totals& totals) {
    const auto add = [&](const ScaledPod* pod, Quantity usage) {
      totals = {totals.usage + usage, totals.request + Request(*pod), totals.pods + 1};
    };
    if (ratio > 1) {
      for (const ScaledPod* pod : sorted.missing) add(pod, {});
      for (const ScaledPod* pod : sorted.unready) add(pod, {});
      Say("That points up, so unready pods and those with no sample now count as using nothing");
    } else if (ratio < 1) {
      const int64_t percent = std::max<int64_t>(100, ClampToCount(metric_.goal.millis() / 1000));
      for (const ScaledPod* pod : sorted.missing)
        add(pod, IsUtilization() ? Quantity::FromMillis(Request(*pod).millis() * percent / 100)
                                 : metric_.goal);
      Say("That points down, so pods with no sample now count as using ",
          IsUtilization() ? absl::StrCat(percent, "% of their request") : "the target");
    }
  }

  int32_t Cautiously(double first_ratio, const Totals& filled) {
    const double ratio = RatioOf(filled);
    if (IsTolerated(ratio)) return current_;
    if ((first_ratio < 1) != (ratio < 1)) {
      Say("It now points the other way, so nothing changes");
      return current_;
    }
    const int32_t replicas = Times(ratio, filled.pods, "pod");
    if (ratio < 1 ? replicas <= current_ : replicas >= current_) return replicas;
    Say("That would be a step against the ratio, so nothing changes");
    return current_;
  }

  const Metric& metric_;
  const Situation& situation_;
  const int32_t current_;
  Proposal& out_;
};

}  // namespace

Proposal Propose(const Metric& metric, const Situation& situation) {
  Proposal proposal{.metric = metric.description};
  const absl::StatusOr<int32_t> replicas = Calculation(metric, situation, proposal).Replicas();
  if (replicas.ok()) {
    proposal.replicas = *replicas;
  } else {
    proposal.steps.push_back(absl::StrCat("It fails: ", replicas.status().message()));
    if (proposal.traps.empty())
      proposal.traps.push_back(
          absl::StrCat("The metric ", metric.description, " fails: ", replicas.status().message()));
  }
  return proposal;
}

}  // namespace plimsoll::hpa
