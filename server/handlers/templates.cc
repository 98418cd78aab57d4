#include "server/handlers/templates.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/workloads.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

using Entry = std::pair<std::string, std::shared_ptr<const FitWorkload>>;

// A template that we cannot use must not stop the others, so it is filed as unknown.
absl::StatusOr<Entry> Read(Kind kind, kube::Decode decode) {
  PLIMSOLL_ASSIGN_OR_RETURN(const v1::Workload workload, kube::ReadWorkload(kind, decode));
  const std::string key = absl::StrCat(workload.namespace_(), "/", workload.name());
  FitWorkload converted{.name_space = workload.namespace_()};
  if (const absl::Status status = kube::ConvertWorkload(workload, converted.pod); !status.ok()) {
    Log(Severity::kWarning, "cannot use this template; its calls get the plain count",
        {{"kind", NamesOf(kind).kind}, {"name", key}, {"err", status.message()}});
    return Entry(key, nullptr);
  }
  return Entry(key, std::make_shared<const FitWorkload>(std::move(converted)));
}

}  // namespace

std::shared_ptr<const FitWorkload> Templates::Find(absl::string_view object) const {
  const std::pair<absl::string_view, std::string> parts =
      absl::StrSplit(absl::StripPrefix(object, "kind="), ", name=");
  const std::lock_guard lock(mutex_);
  for (const auto& [kind, by_name] : current_) {
    if (NamesOf(kind).kind != parts.first) continue;
    const auto workload = by_name.find(parts.second);
    if (workload != by_name.end()) return workload->second;
  }
  return nullptr;
}

absl::Status Templates::AddToList(Kind kind, kube::Decode decode) {
  PLIMSOLL_ASSIGN_OR_RETURN(Entry entry, Read(kind, decode));
  listed_[kind].insert(std::move(entry));
  return absl::OkStatus();
}

void Templates::FinishList(Kind kind) {
  ByName complete = std::exchange(listed_[kind], {});
  const std::lock_guard lock(mutex_);
  current_[kind].swap(complete);
}

absl::Status Templates::Put(Kind kind, kube::Decode decode) {
  PLIMSOLL_ASSIGN_OR_RETURN(Entry entry, Read(kind, decode));
  const std::lock_guard lock(mutex_);
  current_[kind][entry.first].swap(entry.second);
  return absl::OkStatus();
}

void Templates::Erase(Kind kind, absl::string_view name_space, absl::string_view name) {
  const std::lock_guard lock(mutex_);
  current_[kind].erase(absl::StrCat(name_space, "/", name));
}

}  // namespace plimsoll::server
