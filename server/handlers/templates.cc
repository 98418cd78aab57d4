#include "server/handlers/templates.h"

#include <utility>

#include "estimator_core/base/errors.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/workloads.h"
#include "server/handlers/called_object.h"

namespace plimsoll::server {
namespace {

struct Template {
  // Its `why` is set if the workload is null.
  internal::SetAside names;
  std::shared_ptr<const FitWorkload> workload;
};

// A template that we cannot use must not stop the others, so it is filed as unknown.
absl::StatusOr<Template> Read(Kind kind, kube::Decode decode) {
  const absl::StatusOr<v1::Workload> workload = kube::ReadWorkload(kind, decode);
  FitWorkload converted;
  const absl::Status status =
      workload.ok() ? kube::ConvertWorkload(*workload, converted.pod) : workload.status();
  if (status.ok()) {
    converted.name_space = workload->namespace_();
    return Template{{kind, workload->namespace_(), workload->name()},
                    std::make_shared<const FitWorkload>(std::move(converted))};
  }
  PLIMSOLL_ASSIGN_OR_RETURN(internal::SetAside names, kube::Identify(kind, decode));
  names.why = std::string(status.message());
  return Template{std::move(names)};
}

}  // namespace

Templates::Templates(const kube::OnSetAside& on_set_aside) {
  for (const Kind kind : kKinds)
    set_aside_.try_emplace(kind, std::string(NamesOf(kind).plural), on_set_aside);
}

std::shared_ptr<const FitWorkload> Templates::Find(absl::string_view object) const {
  const CalledObject called = ParseCalledObject(object);
  const std::lock_guard lock(mutex_);
  for (const auto& [kind, by_name] : current_) {
    if (NamesOf(kind).kind != called.kind) continue;
    const auto workload = by_name.find(kube::FullName(called.name_space, called.name));
    if (workload != by_name.end()) return workload->second;
  }
  return nullptr;
}

void Templates::StartList(Kind kind) {
  listed_.erase(kind);
  set_aside_.at(kind).StartList();
}

absl::Status Templates::AddToList(Kind kind, kube::Decode decode) {
  PLIMSOLL_ASSIGN_OR_RETURN(const Template read, Read(kind, decode));
  const std::string name = read.names.FullName();
  listed_[kind][name] = read.workload;
  if (!read.workload) set_aside_.at(kind).AddToList(name, read.names);
  return absl::OkStatus();
}

void Templates::FinishList(Kind kind) {
  set_aside_.at(kind).FinishList();
  ByName complete = std::exchange(listed_[kind], {});
  const std::lock_guard lock(mutex_);
  current_[kind].swap(complete);
}

absl::Status Templates::Put(Kind kind, kube::Decode decode) {
  PLIMSOLL_ASSIGN_OR_RETURN(Template read, Read(kind, decode));
  const std::string name = read.names.FullName();
  read.workload ? set_aside_.at(kind).Erase(name) : set_aside_.at(kind).Put(name, read.names);
  const std::lock_guard lock(mutex_);
  current_[kind][name].swap(read.workload);
  return absl::OkStatus();
}

void Templates::Erase(Kind kind, absl::string_view name_space, absl::string_view name) {
  const std::string key = kube::FullName(name_space, name);
  set_aside_.at(kind).Erase(key);
  const std::lock_guard lock(mutex_);
  current_[kind].erase(key);
}

}  // namespace plimsoll::server
