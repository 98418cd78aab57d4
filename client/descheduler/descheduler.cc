#include "client/descheduler/descheduler.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/descheduler/discovery.h"
#include "kube/write/events.h"
#include "support/log.h"

namespace plimsoll::descheduler {
namespace {

using Clock = std::chrono::steady_clock;

constexpr absl::Duration kRequestTimeout = absl::Seconds(10);
// A cut that the rate limit has held back for longer is decided again.
constexpr std::chrono::seconds kAnswersLast(10);
constexpr int kMostAttempts = 5;

std::string NameOf(const Binding& binding) {
  return absl::StrCat(binding.self.name_space, "/", binding.self.name);
}

std::string PathOf(const Binding& binding) {
  return kube::ObjectPath(kBindingVersion, binding.self.name_space, "resourcebindings",
                          binding.self.name);
}

}  // namespace

Descheduler::Descheduler(const Options& options, kube::Connection connection,
                         std::function<bool()> leads, Metrics& metrics)
    : options_(options),
      leads_(std::move(leads)),
      metrics_(metrics),
      api_(std::move(connection), options.api.Limiter(), kRequestTimeout, leads_),
      estimators_(options.estimator, options.threshold, [this](const std::string& cluster) {
        return EstimatorAddresses(options_, cluster, api_.Get(ServicePath(options_, cluster)));
      }) {}

bool Descheduler::RunRound(const std::vector<std::shared_ptr<const Binding>>& bindings,
                           const std::set<std::string>& clusters, const std::stop_token& stop) {
  std::map<std::string, Cuts> still_wanted;
  for (const auto& binding : bindings) still_wanted.insert(cuts_.extract(binding->self.uid));
  cuts_.swap(still_wanted);

  std::vector<Question> questions;
  std::vector<size_t> ends;
  for (const auto& binding : bindings) {
    AddQuestions(*binding, questions);
    ends.push_back(questions.size());
  }
  estimators_.StartRound(clusters);
  Ask(questions, stop);

  const Clock::time_point fresh_until = Clock::now() + kAnswersLast;
  for (size_t i = 0, start = 0; i < bindings.size(); start = ends[i++]) {
    if (stop.stop_requested() || !leads_()) return false;
    const auto answers = absl::MakeConstSpan(questions).subspan(start, ends[i] - start);
    std::vector<Step> steps = Decide(*bindings[i], answers);
    if (steps.empty()) continue;
    if (options_.dry_run) {
      Report(*bindings[i], steps, absl::OkStatus());
    } else {
      Settle(*bindings[i], std::move(steps), fresh_until, stop);
    }
  }
  return true;
}

void Descheduler::AddQuestions(const Binding& binding, std::vector<Question>& questions) {
  for (const Share& share : binding.shares) {
    if (!share.IsShort()) continue;
    Question& question = questions.emplace_back(Question{&binding.workload, share.cluster});
    const Cuts& cuts = cuts_[binding.self.uid];
    if (const auto cut = cuts.find(share.cluster); cut != cuts.end())
      question.last_counted_at = cut->second.stuck.counted_at;
  }
}

void Descheduler::Ask(std::vector<Question>& questions, const std::stop_token& stop) {
  estimators_.Answer(absl::MakeSpan(questions), stop);
  if (stop.stop_requested()) return;
  std::map<std::string, std::vector<const Question*>> failed;
  for (const Question& question : questions) {
    if (!question.answer.ok()) failed[question.cluster].push_back(&question);
  }
  for (const auto& [cluster, own] : failed) {
    metrics_.estimator_errors.Add({{"cluster", Printable(cluster)}})
        .Increment(static_cast<double>(own.size()));
    const kube::ObjectReference& first = *own[0]->workload;
    Log(Severity::kWarning, "no answer from an estimator, so these replicas stay",
        {{"cluster", cluster},
         {"workloads", absl::StrCat(own.size())},
         {"first", absl::StrCat(first.name_space, "/", first.name)},
         {"err", own[0]->answer.status().ToString()}});
  }
}

std::vector<Descheduler::Step> Descheduler::Decide(const Binding& binding,
                                                   absl::Span<const Question> answers) {
  std::vector<Step> steps;
  for (const Question& question : answers) {
    if (!question.answer.ok()) continue;
    const auto share = std::ranges::find(binding.shares, question.cluster, &Share::cluster);
    const int32_t replicas =
        ReplicasToTake(binding, *share, *question.answer, cuts_[binding.self.uid]);
    if (replicas > 0)
      steps.push_back(
          {static_cast<size_t>(share - binding.shares.begin()), replicas, *question.answer});
  }
  return steps;
}

void Descheduler::Settle(Binding binding, std::vector<Step> steps, Clock::time_point fresh_until,
                         const std::stop_token& stop) {
  absl::Status outcome = absl::AbortedError("the binding keeps changing");
  for (int attempt = 0; attempt < kMostAttempts && absl::IsAborted(outcome); ++attempt) {
    absl::StatusOr<kube::ApiJson> object = api_.Get(PathOf(binding));
    if (!object.ok()) {
      outcome = object.status();
      break;
    }
    std::optional<Binding> latest = ReadBinding(*object, options_.workload_kinds);
    if (!latest) return;
    if (Clock::now() >= fresh_until || latest->resource_version != binding.resource_version) {
      binding = *std::move(latest);
      std::vector<Question> questions;
      AddQuestions(binding, questions);
      Ask(questions, stop);
      steps = Decide(binding, questions);
      if (steps.empty()) return;
    }
    outcome = Write(binding, steps, *std::move(object));
  }
  // The binding is gone, or the lead.
  if (!absl::IsNotFound(outcome) && !absl::IsCancelled(outcome)) Report(binding, steps, outcome);
}

// An update, which is the verb that Karmada's RBAC grants. `object` has the version decided on.
absl::Status Descheduler::Write(const Binding& binding, const std::vector<Step>& steps,
                                kube::ApiJson object) {
  for (const Step& step : steps) {
    const Share& share = binding.shares[step.index];
    RememberCut(binding, share, step.stuck, step.replicas, cuts_[binding.self.uid]);
    object["spec"]["clusters"][step.index]["replicas"] = share.assigned - step.replicas;
  }
  return api_.Update(PathOf(binding), object).status();
}

void Descheduler::Report(const Binding& binding, const std::vector<Step>& steps,
                         const absl::Status& outcome) {
  kube::Event event{.component = "plimsoll-descheduler", .is_warning = !outcome.ok()};
  if (outcome.ok()) {
    event.reason = "DescheduleBindingSucceed";
    event.message = "Took back";
    for (const Step& step : steps) {
      const Share& share = binding.shares[step.index];
      absl::StrAppend(&event.message, &step == steps.data() ? " " : ", ", step.replicas,
                      " replica(s) in cluster(", share.cluster, ")");
      Log(Severity::kInfo,
          options_.dry_run ? "dry run: would take replicas back" : "took replicas back",
          {{"binding", NameOf(binding)},
           {"cluster", share.cluster},
           {"from", absl::StrCat(share.assigned)},
           {"to", absl::StrCat(share.assigned - step.replicas)},
           {"unschedulable", absl::StrCat(step.stuck.count)}});
      metrics_.replicas_taken.Add({{"cluster", Printable(share.cluster)}})
          .Increment(options_.dry_run ? 0 : step.replicas);
    }
  } else {
    event.reason = "DescheduleBindingFailed";
    event.message = absl::StrCat("Cannot take replicas back: ", outcome.message());
    Log(Severity::kWarning, "cannot take replicas back",
        {{"binding", NameOf(binding)}, {"err", outcome.message()}});
    metrics_.write_errors.Increment();
  }
  if (options_.dry_run) return;
  kube::RecordEvent(api_, binding.self, event);
  kube::RecordEvent(api_, binding.workload, event);
}

}  // namespace plimsoll::descheduler
