#include "client/autoscaler/provisioning/ledger.h"

#include <algorithm>

#include "absl/strings/numbers.h"

namespace plimsoll::autoscaler {

void Ledger::Entry::NoteWritten(RequestPointer result, absl::Time now) {
  old_versions_.insert(request->version);
  request = std::move(result);
  promise.reset();
  written_at = now;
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
