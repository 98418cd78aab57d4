#include "client/autoscaler/provisioning/ledger.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "kube/convert/workloads.h"

namespace plimsoll::autoscaler {

void Ledger::Entry::NoteWritten(RequestPointer result, absl::Time now) {
  old_versions_.insert(request->version);
  request = std::move(result);
  promise.reset();
  written_at = now;
}

bool Ledger::Entry::DropEndedPods(const v1::ProvisionResponse::Verdict& verdict) {
  if (verdict.unbound_size() != question->pod_sets_size()) return false;
  unbound.resize(verdict.unbound_size(), INT32_MAX);
  bool has_any = false;
  for (int set = verdict.unbound_size() - 1; set >= 0; --set) {
    unbound[set] = std::min(unbound[set], verdict.unbound(set));
    const int32_t ended = verdict.unbound(set) - unbound[set];
    v1::Workload& pods = *question->mutable_pod_sets(set);
    // A question needs a pod, and this one's hold is ending anyway.
    if (ended == 0 || (ended == pods.replicas() && question->pod_sets_size() == 1)) continue;
    has_any = true;
    pods.set_replicas(pods.replicas() - ended);
    // What is left of a group is no group.
    kube::DropPodSetAnnotations(pods);
    if (pods.replicas() > 0) continue;
    question->mutable_pod_sets()->DeleteSubrange(set, 1);
    unbound.erase(unbound.begin() + set);
  }
  return has_any;
}

std::vector<Ledger::Entry*> Ledger::Update(const std::vector<RequestPointer>& watched) {
  std::map<std::string, Entry> before = std::exchange(by_uid_, {});
  std::vector<Entry*> entries;
  for (const RequestPointer& request : watched) {
    by_uid_.insert(before.extract(request->uid));
    Entry& entry = *entries.emplace_back(&by_uid_[request->uid]);
    if (entry.old_versions_.contains(request->version)) continue;
    if (!entry.request && !absl::SimpleAtoi(request->version, &entry.first_version_))
      entry.first_version_ = 0;
    if (entry.request && entry.request->version != request->version) entry.promise.reset();
    entry.request = request;
    entry.old_versions_.clear();
  }
  std::ranges::sort(entries, {}, [](const Entry* each) {
    const Request& request = *each->request;
    return std::tuple(!each->IsGranted(), request.granted_at.value_or(absl::InfiniteFuture()),
                      request.created, each->first_version_, absl::string_view(request.uid));
  });
  return entries;
}

Ledger::Entry* Ledger::Find(const std::string& uid) {
  const auto found = by_uid_.find(uid);
  return found == by_uid_.end() ? nullptr : &found->second;
}

}  // namespace plimsoll::autoscaler
