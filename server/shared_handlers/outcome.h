// What the handlers of the what-if questions have in common.
#pragma once

#include <optional>
#include <vector>

#include "absl/time/clock.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/simulation/victims.h"
#include "estimator_core/what_if/suggestions.h"
#include "kube/convert/field_error.h"
#include "proto/plimsoll/v1/outcome.pb.h"
#include "server/shared_handlers/reason.h"

namespace plimsoll::internal {

using Strings = google::protobuf::RepeatedPtrField<std::string>;

// A ShouldStop for the search for suggestions, whose time starts when it is first asked. When that
// runs out, the answer goes with those that have been found.
class SuggestionTimer {
 public:
  static absl::Status Check(double seconds) {
    return seconds >= 0 ? absl::OkStatus()
                        : kube::FieldError("suggest_seconds", "must be 0 or more");
  }

  SuggestionTimer(double seconds, ShouldStop should_stop)
      : allowed_(absl::Seconds(seconds)), should_stop_(should_stop) {}

  bool operator()() const {
    if (!end_) end_ = absl::Now() + allowed_;
    has_run_out_ = has_run_out_ || absl::Now() >= *end_ || should_stop_();
    return has_run_out_;
  }

  void WarnIfRunOut(Strings& warnings) const {
    if (has_run_out_ && allowed_ > absl::ZeroDuration())
      warnings.Add("the time for suggestions ran out, so some may be missing");
  }

 private:
  const absl::Duration allowed_;
  const ShouldStop should_stop_;
  mutable std::optional<absl::Time> end_;
  mutable bool has_run_out_ = false;
};

inline void FillStrings(const auto& lines, Strings& out) {
  for (const std::string& line : lines) out.Add(Printable(line));
}

inline void FillName(const WorkloadName& name, auto& out) {
  out.set_kind(Printable(name.kind));
  out.set_namespace_(Printable(name.name_space));
  out.set_name(Printable(name.name));
}

inline void FillSuggestions(const std::vector<Suggestion>& suggestions,
                            google::protobuf::RepeatedPtrField<v1::Suggestion>& out) {
  for (const Suggestion& suggestion : suggestions) {
    v1::Suggestion& row = *out.Add();
    row.set_change(suggestion.change);
    row.set_subject(Printable(suggestion.subject));
    row.set_value(Printable(suggestion.value));
    row.set_message(Printable(suggestion.message));
  }
}

// Each of its lists gets at most `most_rows` entries.
inline void FillVictims(const Victims& victims, v1::Victims& out, size_t most_rows = 5000) {
  out.set_pods(ClampToCount(victims.pods));
  out.set_replaced(ClampToCount(victims.replaced));
  for (const Victims::OfWorkload& workload :
       absl::MakeConstSpan(victims.workloads).subspan(0, most_rows)) {
    v1::Victims::Workload& row = *out.add_workloads();
    FillName(workload.name, row);
    row.set_pods(ClampToCount(workload.pods));
    row.set_replaced(ClampToCount(workload.replaced));
    if (workload.replaced < workload.pods)
      server::FillReason(workload.reason, *row.mutable_reason());
  }
  for (const Victims::BrokenBudget& budget :
       absl::MakeConstSpan(victims.broken_budgets).subspan(0, most_rows)) {
    v1::Victims::Budget& row = *out.add_broken_budgets();
    row.set_namespace_(Printable(budget.name_space));
    row.set_name(Printable(budget.name));
    row.set_disruptions_allowed(budget.disruptions_allowed);
    row.set_victims(ClampToCount(budget.victims));
  }
}

}  // namespace plimsoll::internal
