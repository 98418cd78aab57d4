#include "client/cli/cluster_source.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/gate.h"
#include "client/cli/progress.h"
#include "client/cli/terminal.h"
#include "kube/convert/workloads.h"
#include "kube/files/snapshot_file.h"
#include "kube/files/workload_file.h"
#include "kube/kinds/cluster_sources.h"
#include "kube/watch/list_once.h"

namespace plimsoll::cli {
namespace {

struct OneWorkload final : kube::ListSink {
  void StartList(Kind /*kind*/) override {}
  absl::Status AddToList(Kind kind, kube::Decode decode) override {
    found = kube::ReadWorkload(kind, decode);
    return found.status();
  }
  void Hide(Kind /*kind*/) override {}
  bool IsEssential(Kind /*kind*/) const override { return true; }

  absl::StatusOr<v1::Workload> found = absl::NotFoundError("");
};

class ObjectsOfKubeconfig final : public kube::ObjectSource {
 public:
  explicit ObjectsOfKubeconfig(kube::KubeconfigOptions options) : options_(std::move(options)) {}

  absl::StatusOr<std::vector<kube::KeptObject>> List(const kube::ObjectQuery& query) override {
    if (!live_) {
      PLIMSOLL_ASSIGN_OR_RETURN(kube::Connection connection, kube::LoadKubeconfig(options_));
      live_.emplace(std::make_shared<kube::JsonClient>(std::move(connection),
                                                       kube::RateLimiter(0, 0), absl::Seconds(20)));
    }
    return live_->List(query);
  }

 private:
  const kube::KubeconfigOptions options_;
  std::optional<kube::LiveObjects> live_;
};

struct NoOneCluster final : kube::ObjectSource {
  absl::StatusOr<std::vector<kube::KeptObject>> List(const kube::ObjectQuery& /*query*/) override {
    return absl::UnavailableError(
        "with --estimator-address or --all-clusters, only the files are searched");
  }
};

}  // namespace

void ClusterSource::AddFlags(FlagSet& flags) {
  flags.Section("Which cluster (by default the kubeconfig's current one)");
  flags.Add("--kubeconfig", kubeconfig.path, "Default: KUBECONFIG, then ~/.kube/config");
  flags.Add("--context", kubeconfig.context, "The kubeconfig context, if not the current one");
  const auto add_snapshot = [this](const std::string& path) {
    if (!path.empty()) snapshot_files.push_back(path);
    return absl::OkStatus();
  };
  flags.AddEach(
      "--snapshot", "FILE", add_snapshot,
      "From `plimsoll snapshot`, `kubectl get` or `kubectl cluster-info dump`. May be repeated");
}

void ClusterSource::Validate(Problems& problems) const {
  if (NamesKubeconfig() && !snapshot_files.empty()) {
    problems.emplace_back("choose one cluster: --snapshot, or --kubeconfig and --context");
  }
}

absl::StatusOr<std::string> ClusterSource::DefaultNamespace() const {
  if (!snapshot_files.empty()) return "default";
  PLIMSOLL_ASSIGN_OR_RETURN(const kube::Connection connection, kube::LoadKubeconfig(kubeconfig));
  return connection.name_space.empty() ? "default" : connection.name_space;
}

absl::Status ReadLive(const kube::Connection& connection, const Needs& needs,
                      kube::ObjectSink& sink, Extras& extras) {
  const kube::RateLimiter unlimited(0, 0);
  // These first, or a pod placed meanwhile would count both as placed and as room.
  if (needs.hpas) {
    absl::StatusOr<kube::HpaObjects> hpas =
        kube::ReadLiveHpas(connection, unlimited, *needs.hpas, internal::NeverStop);
    // A server that does not answer would only keep the lists waiting as long again.
    if (!needs.hpas_are_optional || absl::IsUnavailable(hpas.status()))
      PLIMSOLL_RETURN_IF_ERROR(hpas.status());
    extras.why_no_hpas = hpas.status();
    if (hpas.ok()) extras.hpas = *std::move(hpas);
  }
  PLIMSOLL_RETURN_IF_ERROR(kube::ListOnce(connection, needs.kinds, sink, needs.scope));
  if (needs.deployed) {
    PLIMSOLL_ASSIGN_OR_RETURN(
        extras.deployed,
        internal::ReadDeployed(connection, unlimited, *needs.deployed, internal::NeverStop));
  }
  return absl::OkStatus();
}

absl::Status ClusterSource::Read(const Needs& needs, kube::ObjectSink& sink, Extras& extras) const {
  Progress progress(sink);
  if (snapshot_files.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(const kube::Connection connection, kube::LoadKubeconfig(kubeconfig));
    return ReadLive(connection, needs, progress, extras);
  }
  const auto deployed = std::make_shared<internal::Deployed>();
  extras.deployed = deployed;
  if (needs.hpas) extras.hpas.kinds = needs.hpas->kinds;
  const auto add_extras = [&](const kube::Manifest& manifest) {
    if (needs.deployed) deployed->Add(manifest);
    if (needs.custom_kinds) extras.custom.AddIfOfUse(manifest, *needs.custom_kinds);
    if (needs.hpas) extras.why_no_hpas.Update(extras.hpas.Add(manifest));
    return needs.hpas_are_optional ? absl::OkStatus() : extras.why_no_hpas;
  };
  PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<std::string> warnings,
                            kube::ReadDump(snapshot_files, needs.kinds, progress, add_extras));
  std::ranges::for_each(warnings, DoubtDump);
  return absl::OkStatus();
}

absl::StatusOr<v1::Workload> ClusterSource::FindWorkload(Kind kind, const std::string& name_space,
                                                         const std::string& name) const {
  OneWorkload sink;
  if (!snapshot_files.empty()) {
    if (!kube::CanBeReadAgain(snapshot_files)) {
      return absl::InvalidArgumentError(
          "KIND/NAME reads --snapshot twice, so that cannot be a pipe");
    }
    sink.found = kube::FindWorkloadInDump(snapshot_files, kind, name_space, name);
  } else {
    PLIMSOLL_ASSIGN_OR_RETURN(kube::Connection connection, kube::LoadKubeconfig(kubeconfig));
    PLIMSOLL_RETURN_IF_ERROR(
        kube::ListOnce(std::move(connection), {kind}, sink, {name_space, name}));
  }
  if (sink.found.ok() || !sink.found.status().message().empty()) return sink.found;
  return absl::NotFoundError(absl::StrCat("there is no ", NamesOf(kind).kind, " ", Quoted(name),
                                          " in namespace ", Quoted(name_space)));
}

std::unique_ptr<kube::ObjectSource> ClusterSource::Objects(
    std::shared_ptr<const kube::KindTable> table) const {
  if (snapshot_files.empty()) return std::make_unique<ObjectsOfKubeconfig>(kubeconfig);
  return std::make_unique<kube::DumpObjects>(snapshot_files, std::move(table));
}

std::unique_ptr<kube::ObjectSource> ClusterSource::NoObjects() {
  return std::make_unique<NoOneCluster>();
}

std::vector<Kind> Needs::KindsForFit() {
  std::vector<Kind> kinds(kAllKinds.begin(), kAllKinds.end());
  std::erase_if(kinds, [](Kind kind) { return IsOwnerKind(kind) || IsOnlyForPlans(kind); });
  return kinds;
}

std::vector<Kind> Needs::KindsForWhatIf() {
  std::vector<Kind> kinds(kAllKinds.begin(), kAllKinds.end());
  std::erase(kinds, Kind::kConfigMap);
  return kinds;
}

}  // namespace plimsoll::cli
