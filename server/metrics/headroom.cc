#include "server/metrics/headroom.h"

#include <condition_variable>

#include "absl/time/clock.h"
#include "estimator_core/base/errors.h"
#include "kube/kinds/headroom_file.h"
#include "server/shared_handlers/fit.h"
#include "support/daemon/metric_families.h"
#include "support/log.h"

namespace plimsoll::internal {

absl::Status HeadroomGauges::Start(const std::string& path) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto workloads, LoadHeadroomFile(path));
  for (const kube::CountedWorkload& workload : workloads) {
    PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<v1::Workload> parts, workload.Times(1));
    auto pods = server::ConvertWorkloads({parts.begin(), parts.end()}, NeverStop);
    if (!pods.ok()) return WithContext(workload.Title(), pods.status());
    entries_.push_back({Printable(workload.type.kind),
                        Printable(workload.name_space + "/" + workload.name),
                        workload.replicas,
                        {.workloads = *std::move(pods), .detail = FitQuestion::Detail::kLimit}});
  }
  thread_ = std::jthread(std::bind_front(&HeadroomGauges::KeepCounting, this));
  return absl::OkStatus();
}

void HeadroomGauges::KeepCounting(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const auto start = std::chrono::steady_clock::now();
    const v1::ListClustersResponse list = clusters_.List();
    for (const auto& cluster : list.clusters()) Recount(cluster.name(), stop);
    // So it takes at most a tenth of a core.
    const auto rest = 9 * (std::chrono::steady_clock::now() - start) + std::chrono::seconds(1);
    std::unique_lock lock(mutex_);
    std::erase_if(counts_, [&](const auto& each) { return !clusters_.PinFresh(each.first).ok(); });
    std::condition_variable_any().wait_for(lock, stop, rest, [] { return false; });
  }
}

void HeadroomGauges::Recount(const std::string& cluster, const std::stop_token& stop) {
  const auto snapshot = clusters_.PinFresh(cluster);
  const auto before = counts_.find(cluster);
  if (!snapshot.ok() || (before != counts_.end() && before->second.of.lock() == *snapshot)) return;
  Counts counts{*snapshot};
  for (size_t i = 0; i < entries_.size(); ++i) {
    const auto deadline = std::chrono::steady_clock::now() + absl::ToChronoMilliseconds(timeout_);
    counts.answers.push_back(Fit(**snapshot, entries_[i].question, [&] {
      return stop.stop_requested() || std::chrono::steady_clock::now() >= deadline;
    }));
    if (stop.stop_requested()) return;
    if (!counts.answers[i].ok() && (before == counts_.end() || before->second.answers[i].ok())) {
      Log(Severity::kWarning, "no headroom is known",
          {{"cluster", cluster},
           {"workload", entries_[i].name},
           {"err", counts.answers[i].status().message()}});
    }
  }
  const std::lock_guard lock(mutex_);
  counts_[cluster] = std::move(counts);
}

std::vector<prometheus::MetricFamily> HeadroomGauges::Collect() const {
  prometheus::Registry registry;
  auto& replicas = Gauges(registry, "plimsoll_headroom_replicas", "How many more replicas fit");
  auto& wanted =
      Gauges(registry, "plimsoll_headroom_wanted_replicas", "The replicas that the file gives");
  auto& exact = Gauges(registry, "plimsoll_headroom_exact", "1 if that count is exact");
  auto& limit =
      Gauges(registry, "plimsoll_headroom_limit", "Always 1, with the rule that ends the count");
  const std::lock_guard lock(mutex_);
  for (const auto& [cluster, counts] : counts_) {
    if (!clusters_.PinFresh(cluster).ok()) continue;
    for (size_t i = 0; i < entries_.size(); ++i) {
      if (!counts.answers[i].ok()) continue;
      const FitAnswer& answer = *counts.answers[i];
      prometheus::Labels labels = {{"cluster", Printable(cluster)},
                                   {"kind", entries_[i].kind},
                                   {"workload", entries_[i].name}};
      replicas.Add(labels).Set(answer.sets);
      wanted.Add(labels).Set(entries_[i].wanted);
      exact.Add(labels).Set(answer.exact ? 1 : 0);
      labels.insert(
          {{"rule", answer.limited_by.rule}, {"subject", Printable(answer.limited_by.subject)}});
      limit.Add(labels).Set(1);
    }
  }
  return registry.Collect();
}

}  // namespace plimsoll::internal
