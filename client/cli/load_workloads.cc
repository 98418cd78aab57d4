// Reads the workloads that a command's options name.
#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/terminal.h"
#include "client/cli/workload_options.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/workloads.h"
#include "kube/kinds/file_objects.h"
#include "kube/kinds/kueue.h"
#include "kube/kinds/read_workload.h"
#include "kube/kinds/running_pods.h"

namespace plimsoll::cli {
namespace {

using kube::CountedWorkload;
using Workloads = std::vector<CountedWorkload>;

// Applying the same object twice leaves the later one.
void KeepLastOfEach(Workloads& workloads) {
  Workloads kept;
  std::map<std::tuple<std::string, std::string, std::string>, size_t> positions;
  for (CountedWorkload& workload : workloads) {
    const auto [earlier, is_new] = positions.try_emplace(
        {kube::FullNameOf(workload.type), workload.name_space, workload.name}, kept.size());
    if (is_new || workload.name.empty()) {
      kept.push_back(std::move(workload));
      continue;
    }
    Warn(workload.Title() + " is in the files twice; as with kubectl apply, the later one counts");
    kept[earlier->second] = std::move(workload);
  }
  workloads.swap(kept);
}

// Where one workload sets the replicas of another, no pod may be counted twice.
void ApplySteering(Workloads& workloads) {
  std::vector<bool> is_folded(workloads.size());
  for (size_t i = 0; i < workloads.size(); ++i) {
    CountedWorkload& workload = workloads[i];
    if (!workload.steers) continue;
    const CountedWorkload::Steering steers = *workload.steers;
    const auto within_range = [&](int32_t replicas) {
      return std::max(std::min(replicas, steers.max), steers.min);
    };
    if (workload.is_proxy()) workload.replicas = within_range(workload.replicas);
    const auto target = std::ranges::find_if(workloads, [&](const CountedWorkload& each) {
      return each.type == steers.type && each.name == steers.name &&
             each.name_space == workload.name_space;
    });
    if (target == workloads.end()) continue;
    if (target->replicas != within_range(target->replicas)) {
      target->replicas = within_range(target->replicas);
      Warn(absl::StrCat(workload.Title(), " sets the replicas of ", target->Title(), " to ",
                        target->replicas));
    }
    is_folded[i] = workload.is_proxy();
    if (is_folded[i]) target->steers = steers;
  }
  Workloads kept;
  for (size_t i = 0; i < workloads.size(); ++i) {
    if (!is_folded[i]) kept.push_back(std::move(workloads[i]));
  }
  workloads.swap(kept);
}

class WorkloadLoader {
 public:
  WorkloadLoader(const WorkloadOptions& options, const ClusterSource& cluster, bool ask_kubeconfig,
                 const std::shared_ptr<const kube::KindTable>& table)
      : options_(options),
        cluster_(cluster),
        ask_kubeconfig_(ask_kubeconfig),
        table_(table),
        custom_(table),
        in_cluster_(ask_kubeconfig ? cluster.Objects(table) : ClusterSource::NoObjects()) {}

  kube::Remarks& remarks() { return files_.remarks; }

  absl::StatusOr<Workloads> Load() {
    PLIMSOLL_RETURN_IF_ERROR(ReadFiles());
    home_ = options_.name_space.empty() ? "default" : options_.name_space;
    if (options_.name_space.empty() && ask_kubeconfig_) {
      PLIMSOLL_ASSIGN_OR_RETURN(home_, cluster_.DefaultNamespace());
    }
    PLIMSOLL_ASSIGN_OR_RETURN(Workloads workloads, InFiles());
    KeepLastOfEach(workloads);
    for (const std::string& reference : JoinKindAndNames(options_.references, *table_)) {
      PLIMSOLL_ASSIGN_OR_RETURN(workloads.emplace_back(), Find(reference));
    }
    if (options_.DescribesPod())
      workloads.push_back(OfOwnKind(Kind::kPod, options_.DescribedPod()));
    ApplySteering(workloads);
    for (CountedWorkload& workload : workloads) PLIMSOLL_RETURN_IF_ERROR(Complete(workload));
    std::erase_if(workloads, [](const CountedWorkload& each) { return each.parts.empty(); });
    if (!workloads.empty()) return workloads;
    return absl::InvalidArgumentError("there is no workload whose pods can be counted");
  }

 private:
  absl::Status ReadFiles() {
    files_.take_first = [this](const kube::Manifest& manifest, kube::Remarks& /*remarks*/) {
      return custom_.Take(manifest, files_);
    };
    PLIMSOLL_RETURN_IF_ERROR(options_.ReadFiles(files_));
    if (!files_.skipped_kinds.empty()) {
      remarks().push_back(
          {kube::Remark::Weight::kDoubt,
           "the count leaves out these kinds in the files, unless the cluster has them already: " +
               absl::StrJoin(files_.skipped_kinds, ", ")});
    }
    if (!options_.NamesFiles() || !files_.workloads.empty() || custom_.has_workloads())
      return absl::OkStatus();
    return absl::InvalidArgumentError(
        options_.NamesOfFiles() +
        ": holds no Pod, Deployment, StatefulSet, DaemonSet, Job or other known workload");
  }

  CountedWorkload OfOwnKind(Kind kind, v1::Workload workload) const {
    if (workload.namespace_().empty()) workload.set_namespace_(home_);
    return CountedWorkload::From(kind, std::move(workload));
  }

  absl::StatusOr<Workloads> InFiles() {
    PLIMSOLL_ASSIGN_OR_RETURN(auto custom, custom_.Read(home_, *in_cluster_, remarks()));
    Workloads workloads;
    auto next = custom.begin();
    for (size_t i = 0; i <= files_.workloads.size(); ++i) {
      for (; next != custom.end() && next->position == i; ++next)
        workloads.push_back(std::move(next->workload));
      if (i == files_.workloads.size()) break;
      kube::WorkloadManifest& own = files_.workloads[i];
      workloads.push_back(OfOwnKind(own.kind, std::move(own.workload)));
      workloads.back().is_helm_test = own.is_helm_test;
    }
    return workloads;
  }

  absl::StatusOr<CountedWorkload> Find(const std::string& text) {
    const absl::StatusOr<Reference> reference = ParseReference(text, *table_);
    if (absl::IsFailedPrecondition(reference.status())) return reference.status();
    if (!reference.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(
          Quoted(text), " is not a workload such as deployment/web; a file goes after -f"));
    }
    const auto& [type, name] = *reference;
    if (const std::optional<Kind> kind = FindKind(type.group, type.kind)) {
      if (kind != Kind::kDaemonSet && std::ranges::count(kube::kWorkloadKinds, *kind) == 0)
        return absl::InvalidArgumentError(Quoted(text) + " is not a workload");
      PLIMSOLL_ASSIGN_OR_RETURN(v1::Workload workload, cluster_.FindWorkload(*kind, home_, name));
      return OfOwnKind(*kind, std::move(workload));
    }
    const absl::StatusOr<kube::KeptObject> object = in_cluster_->Get(type, home_, name);
    if (object.ok()) return kube::ReadCustomWorkload(*object, *table_, *in_cluster_, remarks());
    if (!absl::IsNotFound(object.status())) return object.status();
    if (table_->Find(type) == nullptr) {
      return absl::InvalidArgumentError(absl::StrCat(
          Quoted(text), " is not a workload of a known kind; --workload-kinds can describe it"));
    }
    return absl::NotFoundError(absl::StrCat(
        object.status().message(), cluster_.snapshot_files.empty()
                                       ? ""
                                       : "; a dump has only the kinds that it was asked for, and a "
                                         "snapshot from an earlier Plimsoll has no custom ones"));
  }

  absl::Status Complete(CountedWorkload& workload) {
    if (!options_.name_space.empty() && workload.name_space != options_.name_space) {
      return absl::InvalidArgumentError(absl::StrCat(workload.Title(), " is in namespace ",
                                                     Quoted(workload.name_space), ", but -n says ",
                                                     Quoted(options_.name_space)));
    }
    if (workload.parts.empty()) Warn(workload.Title() + " is left out, since it asks for no pods");
    PLIMSOLL_RETURN_IF_ERROR(kube::UseRunningPods(*in_cluster_, workload, remarks()));
    kube::ObjectChain anywhere(custom_.source(), *in_cluster_);
    kube::ApplyKueueTopology(anywhere, workload, remarks());
    for (CountedWorkload::Part& part : workload.parts)
      internal::AddWhatComesWithIt(files_, home_, part.workload);
    return absl::OkStatus();
  }

  const WorkloadOptions& options_;
  const ClusterSource& cluster_;
  const bool ask_kubeconfig_;
  const std::shared_ptr<const kube::KindTable> table_;
  kube::WorkloadFiles files_;
  kube::FileObjects custom_;
  const std::unique_ptr<kube::ObjectSource> in_cluster_;
  // The namespace of what names none.
  std::string home_;
};

}  // namespace

absl::StatusOr<Workloads> WorkloadOptions::Load(const ClusterSource& cluster, bool ask_kubeconfig,
                                                Gate& gate) const {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto table, kinds.Load());
  WorkloadLoader loader(*this, cluster, ask_kubeconfig, table);
  absl::StatusOr<Workloads> workloads = loader.Load();
  gate.Add(loader.remarks());
  return workloads;
}

}  // namespace plimsoll::cli
