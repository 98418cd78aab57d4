#include "client/autoscaler/provisioning/provisioner.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "client/autoscaler/provisioning/answer.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/request_limits.h"
#include "support/daemon/sleep.h"

namespace plimsoll::autoscaler {
namespace {

constexpr size_t kWritesAtOnce = 16;
// What one call may hold, with room to spare below the estimator's limit.
constexpr size_t kMostQuestionBytes = size_t{3} << 20;
// Each takes a plan of its own in a round.
constexpr size_t kMostShortages = 32;

// Without the pods that are bound.
v1::ProvisioningRequest RestOf(v1::ProvisioningRequest request,
                               const v1::ProvisionResponse::Verdict& verdict) {
  google::protobuf::RepeatedPtrField<v1::Workload> sets;
  for (int i = 0; i < request.pod_sets_size() && i < verdict.unbound_size(); ++i) {
    if (verdict.unbound(i) == 0) continue;
    v1::Workload& set = *sets.Add() = request.pod_sets(i);
    set.set_replicas(verdict.unbound(i));
    set.mutable_pod_template()->mutable_spec()->mutable_node_selector()->insert(
        request.domain().begin(), request.domain().end());
  }
  request.mutable_pod_sets()->Swap(&sets);
  return request;
}

}  // namespace

Provisioner::Provisioner(const Parts& parts)
    : parts_(parts),
      options_(parts.options),
      api_(parts.connection, options_.api.Limiter(), absl::Seconds(30), parts.leads),
      reporter_(nullptr, options_.report, parts.metrics),
      watch_(parts.connection, options_.api.Limiter(), options_.provisioning,
             [this] { news_.Ring(); }),
      awaiter_(std::bind_front(&Provisioner::AwaitChanges, this)),
      thread_(std::bind_front(&Provisioner::Run, this)) {}

void Provisioner::Run(const std::stop_token& stop) {
  // Time alone brings expiries, and a retry after a failure.
  for (news_.Wait(stop, options_.scan_interval); !stop.stop_requested();) {
    Pass pass{.now = absl::Now()};
    bool has_failed = false;
    {
      const std::lock_guard lock(mutex_);
      health_ = Decide(pass);
      has_failed = !health_.ok();
    }
    std::atomic<size_t> next = 0;
    const auto write_all = [&] {
      for (size_t i = next++; i < pass.writes.size() && !stop.stop_requested(); i = next++)
        CarryOut(pass.writes[i], pass.now);
    };
    {
      std::vector<std::jthread> helpers;
      for (size_t i = 1; i < std::min(pass.writes.size(), kWritesAtOnce); ++i)
        helpers.emplace_back(write_all);
      write_all();
    }
    // A busy cluster changes all the time, and passes that find nothing must not fill the
    // estimator's.
    if (pass.writes.empty())
      SleepUnlessStopped(stop, std::min(absl::Now() - pass.now, absl::Seconds(1)));
    news_.Wait(stop, has_failed ? std::min(options_.scan_interval, absl::Seconds(1))
                                : options_.scan_interval);
  }
  for (const char* state : Metrics::kRequestStates)
    parts_.metrics.requests.Add({{"state", state}}).Set(0);
}

void Provisioner::AwaitChanges(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (!has_version_.Wait(stop, absl::Minutes(1))) continue;
    v1::AwaitChangeRequest request;
    request.set_cluster(options_.cluster_name);
    while (version_ != 0 && !stop.stop_requested()) {
      request.set_version(version_);
      const absl::StatusOr<v1::AwaitChangeResponse> change = parts_.estimator.AwaitChange(request);
      if (!change.ok()) SleepUnlessStopped(stop, absl::Seconds(1));
      if (change.ok() && change->version() == version_) continue;
      news_.Ring();
      break;
    }
  }
}

absl::Status Provisioner::AddToQuestion(Ledger::Entry& entry, Pass& pass) {
  const Request& request = *entry.request;
  // A grant is for the pods as they were then.
  if (!entry.question || !entry.IsGranted()) {
    entry.question.reset();
    entry.unbound.clear();
    absl::StatusOr<v1::ProvisioningRequest> question = QuestionFor(
        request,
        [&](const std::string& name) { return watch_.Template(request.name_space, name, api_); });
    if (absl::IsNotFound(question.status()) || absl::IsInvalidArgument(question.status())) {
      pass.writes.push_back({entry.request, FailureOf(request, question.status().message())});
      return absl::OkStatus();
    }
    PLIMSOLL_ASSIGN_OR_RETURN(entry.question, std::move(question));
  }
  v1::ProvisioningRequest& added = *pass.question.add_requests() = *entry.question;
  pass.asked.push_back(&entry);
  if (entry.IsGranted()) {
    added.set_state(v1::ProvisioningRequest::GRANTED);
  } else if (pass.now >= request.created + options_.provisioning.patience) {
    added.set_state(v1::ProvisioningRequest::OVERDUE);
  }
  return absl::OkStatus();
}

absl::Status Provisioner::Decide(Pass& pass) {
  version_ = 0;
  has_new_shortage_ = false;
  PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<RequestPointer> watched, watch_.Requests());
  const std::vector<Ledger::Entry*> entries = ledger_.Update(watched);
  Count(entries);
  outlook_.reset();
  pass.question.set_cluster(options_.cluster_name);
  size_t bytes = 0;
  size_t pod_sets = 0;
  for (Ledger::Entry* entry : entries) {
    const std::optional<StatusChange> expiry = entry->request->Expiry(pass.now);
    if (expiry || entry->request->IsDueForDeletion(pass.now))
      pass.writes.push_back({entry->request, expiry});
    const bool is_full =
        bytes >= kMostQuestionBytes || pod_sets + 32 > kube::kMaxProvisionedPodSets;
    if (expiry || entry->request->has_ended || (is_full && !entry->IsGranted())) continue;
    if (absl::Status status = AddToQuestion(*entry, pass); !status.ok()) {
      reporter_.OnError("apiCallError", "cannot read a PodTemplate", status);
      return status;
    }
    if (!entry->question) continue;
    bytes += entry->question->ByteSizeLong();
    pod_sets += entry->question->pod_sets_size();
  }
  Outlook& outlook = outlook_.emplace();
  for (const v1::ProvisioningRequest& each : pass.question.requests()) {
    if (each.state() == v1::ProvisioningRequest::GRANTED) *outlook.holds.add_requests() = each;
  }
  if (pass.asked.empty()) return absl::OkStatus();

  absl::StatusOr<v1::ProvisionResponse> answer = parts_.estimator.Provision(pass.question);
  if (answer.ok() && answer->freshness().stale())
    answer = absl::UnavailableError("the cluster is stale");
  if (answer.ok() && answer->verdicts_size() != pass.question.requests_size())
    answer = absl::DataLossError("the reply lacks verdicts");
  if (!answer.ok()) {
    reporter_.OnError("estimatorError", "no ProvisioningRequest is granted", answer.status());
    return answer.status();
  }
  reporter_.OnWarnings("not modelled for ProvisioningRequests",
                       {answer->not_modelled().begin(), answer->not_modelled().end()});
  for (int i = 0; i < answer->verdicts_size(); ++i)
    Heed(*pass.asked[i], pass.question.requests(i), answer->verdicts(i), pass);
  version_ = answer->version();
  has_version_.Ring();
  return absl::OkStatus();
}

// Unset if the grant goes on. `is_short` says that it lacks nodes which it has ordered.
static std::optional<StatusChange> EndOfGrant(const Ledger::Entry& entry,
                                              const v1::ProvisionResponse::Verdict& verdict,
                                              bool is_short) {
  if (is_short && !verdict.has_consumers() && !entry.order_problem.empty())
    return FailureOf(*entry.request, "Its nodes have not come, and " + entry.order_problem);
  return EndOfHold(verdict);
}

void Provisioner::Heed(Ledger::Entry& entry, const v1::ProvisioningRequest& asked,
                       const v1::ProvisionResponse::Verdict& verdict, Pass& pass) {
  const Request& request = *entry.request;
  if (!verdict.problem().empty()) {
    pass.writes.push_back({entry.request, FailureOf(request, verdict.problem())});
    return;
  }

  if (entry.IsGranted() && entry.DropEndedPods(verdict)) {
    *outlook_->other_holds.add_requests() = *entry.question;
    news_.Ring();
    return;
  }
  const std::string& limit = verdict.limited_by().rule();
  const bool is_short =
      request.is_atomic && !verdict.fits() && limit != "olderRequest" && limit != "quota";
  if (verdict.fits()) entry.order_problem.clear();
  if (is_short) {
    outlook_->shortages.push_back({request.uid, RestOf(asked, verdict), verdict.has_consumers()});
    if (entry.order_tried_at == absl::InfinitePast()) has_new_shortage_ = true;
  }
  if (!entry.IsGranted() && verdict.fits()) {
    entry.promise = AnswerTo(request, verdict);
    *entry.question->mutable_domain() = verdict.domain();
    *outlook_->holds.add_requests() = *entry.question;
  }
  if (entry.IsGranted() && !is_short) *outlook_->other_holds.add_requests() = *entry.question;

  if (request.granted_at) {
    const std::optional<StatusChange> end = EndOfGrant(entry, verdict, is_short);
    if (end) pass.writes.push_back({entry.request, end});
  } else if (entry.promise) {
    if (verdict.fits() || request.is_atomic) pass.writes.push_back({entry.request, entry.promise});
  } else {
    Refuse(entry, verdict, pass);
  }
}

void Provisioner::Refuse(const Ledger::Entry& entry, const v1::ProvisionResponse::Verdict& verdict,
                         Pass& pass) const {
  StatusChange refusal = AnswerTo(*entry.request, verdict);
  if (!entry.order_problem.empty())
    absl::StrAppend(&refusal.message, ", and ", entry.order_problem);
  const kube::ApiJson& before = entry.request->Condition(refusal.type);
  // The count in the message follows every pod, and the API server need not hear of each.
  if (before.is_null() || (kube::TextAt(before, {"message"}) != refusal.message &&
                           pass.now >= entry.written_at + options_.scan_interval))
    pass.writes.push_back({entry.request, std::move(refusal)});
}

void Provisioner::CarryOut(const Write& write, absl::Time now) {
  const Request& request = *write.request;
  const StatusChange change = write.change.value_or(StatusChange{.type = "deleted"});
  absl::StatusOr<kube::ApiJson> result = request.With(change, now);
  if (options_.dry_run) {
    (*result)["metadata"]["resourceVersion"] = request.version + "'";
    if (!write.change) (*result)["metadata"]["deletionTimestamp"] = "";
  } else if (write.change) {
    result = api_.Update(request.Path() + "/status", *result);
  } else if (absl::Status status = api_.Delete(request.Path(), request.uid); !status.ok()) {
    result = std::move(status);
  } else {
    (*result)["metadata"]["deletionTimestamp"] = "";
  }
  const std::string name = absl::StrCat(request.name_space, "/", request.name);
  const std::lock_guard lock(mutex_);
  // The watch will bring what has happened to it.
  if (absl::IsAborted(result.status()) || absl::IsNotFound(result.status())) return;
  if (!result.ok()) {
    reporter_.OnError("apiCallError", "cannot write a ProvisioningRequest",
                      WithContext(name, result.status()));
    return;
  }
  if (change.is_true || LogVerbosityIsAtLeast(2) || options_.dry_run) {
    Log(Severity::kInfo,
        options_.dry_run ? "dry run: would answer a ProvisioningRequest"
                         : "answered a ProvisioningRequest",
        {{"request", name},
         {"condition", change.type},
         {"reason", change.reason},
         {"message", change.message}});
  }
  std::optional<Request> written = Request::From(*result, options_.provisioning);
  if (Ledger::Entry* entry = ledger_.Find(request.uid); entry != nullptr && written)
    entry->NoteWritten(std::make_shared<const Request>(*std::move(written)), now);
}

void Provisioner::Count(const std::vector<Ledger::Entry*>& entries) const {
  std::array<double, Metrics::kRequestStates.size()> counts{};
  for (const Ledger::Entry* entry : entries)
    ++counts.at(entry->request->has_ended ? 2 : entry->IsGranted() ? 1 : 0);
  for (size_t i = 0; i < counts.size(); ++i)
    parts_.metrics.requests.Add({{"state", Metrics::kRequestStates.at(i)}}).Set(counts.at(i));
}

absl::StatusOr<Provisioner::Outlook> Provisioner::Look() {
  const std::lock_guard lock(mutex_);
  if (!outlook_)
    return absl::UnavailableError("the room that ProvisioningRequests hold is not known");
  Outlook outlook = *outlook_;
  // Those that no node can help must not keep the later ones from their turn.
  const auto turn_of = [&](const Shortage& each) {
    const Ledger::Entry* entry = ledger_.Find(each.uid);
    return entry->IsGranted() ? absl::InfinitePast() : entry->order_tried_at;
  };
  std::vector<absl::Time> turns(outlook.shortages.size());
  std::ranges::transform(outlook.shortages, turns.begin(), turn_of);
  std::ranges::sort(turns);
  if (turns.size() > kMostShortages)
    std::erase_if(outlook.shortages,
                  [&](const Shortage& each) { return turn_of(each) > turns[kMostShortages - 1]; });
  return outlook;
}

absl::Status Provisioner::Health() {
  const std::lock_guard lock(mutex_);
  return health_;
}

void Provisioner::NoteOrdered(const Shortage& shortage, const std::string& message) {
  const std::lock_guard lock(mutex_);
  Ledger::Entry* entry = ledger_.Find(shortage.uid);
  if (entry == nullptr) return;
  entry->order_problem.clear();
  if (std::exchange(entry->order_tried_at, absl::Now()) == absl::InfinitePast()) news_.Ring();
  if (entry->IsGranted()) return;
  entry->promise = {"Provisioned", true, "CapacityIsProvisioned", message};
  if (outlook_) *outlook_->holds.add_requests() = shortage.request;
  news_.Ring();
}

void Provisioner::NoteNotOrdered(const Shortage& shortage, const std::string& why) {
  const std::lock_guard lock(mutex_);
  Ledger::Entry* entry = ledger_.Find(shortage.uid);
  if (entry == nullptr) return;
  entry->order_tried_at = absl::Now();
  if (std::exchange(entry->order_problem, why) == why) return;
  entry->written_at = absl::InfinitePast();
  news_.Ring();
}

}  // namespace plimsoll::autoscaler
