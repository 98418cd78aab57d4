#include "kube/kinds/file_objects.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/kinds/read_workload.h"

namespace plimsoll::kube {

bool FileObjects::Take(const Manifest& manifest, const WorkloadFiles& files) {
  const bool is_workload = table_->Find({manifest.group, manifest.kind}) != nullptr;
  if (!is_workload && !MayBeReferredTo(manifest)) return false;
  KeptObject& object = all_.emplace_back(KeptObject::From(manifest));
  object.file = files.source;
  if (is_workload) entries_.push_back({object, files.workloads.size()});
  return manifest.group != "apps";
}

absl::StatusOr<std::vector<FileObjects::Entry>> FileObjects::Read(const std::string& home,
                                                                  ObjectSource& cluster,
                                                                  Remarks& remarks) {
  for (KeptObject& object : std::exchange(all_, {})) {
    if (object.name_space.empty()) object.name_space = home;
    store_.Add(std::move(object));
  }
  ObjectChain others(store_, cluster);
  std::vector<Entry> read;
  for (Entry entry : entries_) {
    if (entry.object.name_space.empty()) entry.object.name_space = home;
    absl::StatusOr<CountedWorkload> workload =
        ReadCustomWorkload(entry.object, *table_, others, remarks);
    if (absl::IsFailedPrecondition(workload.status())) {
      // A ScaledObject makes no pods of its own.
      remarks.push_back({entry.object.type.kind == "ScaledObject" ? Remark::Weight::kDoubt
                                                                  : Remark::Weight::kOmission,
                         absl::StrCat(workload.status().message(), "; so it is not counted")});
      continue;
    }
    PLIMSOLL_ASSIGN_OR_RETURN(entry.workload, std::move(workload));
    read.push_back(std::move(entry));
  }
  return read;
}

}  // namespace plimsoll::kube
