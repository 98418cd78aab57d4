#include "client/descheduler/karmada_watch.h"

#include <utility>

#include "support/daemon/set_aside_report.h"
#include "support/log.h"

namespace plimsoll::descheduler {

KarmadaWatch::KarmadaWatch(const Options& options, kube::Connection connection, Metrics& metrics)
    : bindings_(
          [&options](const kube::ApiJson& object) {
            return ReadBinding(object, options.workload_kinds);
          },
          [&options](const kube::ApiJson& object) {
            return CheckBinding(object, options.workload_kinds);
          },
          {"resourcebindings", ReportSetAside(metrics.registry, "descheduler")}),
      clusters_(
          [](const kube::ApiJson& object) { return kube::TextAt(object, {"metadata", "name"}); }),
      client_(loop_, std::move(connection), options.api.Limiter()) {
  Follow(kBindingVersion, "resourcebindings", bindings_, metrics);
  Follow("cluster.karmada.io/v1alpha1", "clusters", clusters_, metrics);
}

void KarmadaWatch::Follow(const char* api_version, const char* resource, kube::JsonSink& sink,
                          Metrics& metrics) {
  prometheus::Counter& errors = metrics.watch_errors.Add({{"resource", resource}});
  const auto on_outcome = [resource, &errors](const kube::ListWatch::Outcome& outcome) {
    if (outcome.listed) Log(Severity::kInfo, "listed", {{"resource", resource}});
    if (!outcome.problem.ok()) errors.Increment();
    kube::LogProblem(outcome, {{"resource", resource}});
    return true;
  };
  kube::WatchRunner& watch = watches_.emplace_back(
      loop_, client_,
      std::make_unique<kube::JsonCollection>(kube::CollectionPath(api_version, "", resource), sink),
      kube::ListFrom::kStorageInPages, on_outcome);
  loop_.After(absl::ZeroDuration(), [&watch] { watch.Start(); });
}

std::set<std::string> KarmadaWatch::Clusters() const {
  std::set<std::string> names;
  for (const auto& name : clusters_.All()) names.insert(*name);
  return names;
}

}  // namespace plimsoll::descheduler
