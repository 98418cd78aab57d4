#pragma once

#include <set>
#include <string>
#include <vector>

#include "client/autoscaler/report/metrics.h"
#include "client/autoscaler/report/status_text.h"
#include "kube/api/json_client.h"
#include "kube/api/names.h"

namespace plimsoll::autoscaler {

struct ReportOptions {
  std::string name_space = "kube-system";
  std::string status_name = "cluster-autoscaler-status";
  bool writes_status = true;
};

// Why no new node helps them, in a few words.
std::string WhyUnplaced(const v1::PlanScaleUpResponse::Unplaced& pods);

// Tells of what happens: in the log, the metrics, events and the status ConfigMap. For one thread.
class Reporter {
 public:
  // With a null `api` it writes nothing to the cluster. Both must outlive this.
  Reporter(kube::JsonApi* api, const ReportOptions& options, Metrics& metrics);

  // `who` is "apiCallError", "cloudProviderError" or "estimatorError".
  void OnError(const char* who, absl::string_view what, const absl::Status& why);
  // Logs those that the last call with this `topic` lacked.
  void OnWarnings(const std::string& topic, const std::vector<std::string>& warnings);
  void OnGroupsSetAside(size_t count) { metrics_.groups_set_aside.Set(static_cast<double>(count)); }
  void OnActivity(const char* step, absl::Time now);
  void OnRound(const RoundReport& report);

  void OnOrdered(const Group& group, const v1::PlanScaleUpResponse::Increase& increase);
  void OnGrowthFailed(const Group& group, const GrowthFailure& failure);
  void OnUnplaced(const v1::PlanScaleUpResponse& plan);
  void OnUnregisteredDeleted(const Group& group, const Instance& instance);
  void OnOrderCancelled(const Group& group, int32_t nodes);

  void OnRemovalStarted(const Departure& departure);
  void OnEvicted(const kube::ObjectReference& pod);
  void OnEvictionFailed();
  void OnRemoved(const Departure& departure);
  void OnRemovalFailed(const NodeView& node, const absl::Status& why);

 private:
  void Record(const kube::ObjectReference& about, bool is_warning, const char* reason,
              absl::string_view message);
  // `pod` is "NAMESPACE/NAME".
  void RecordOnPod(const std::string& pod, const char* reason, absl::string_view message);
  absl::Status WriteStatus(const RoundReport& report);

  kube::JsonApi* const api_;
  const bool writes_status_;
  Metrics& metrics_;
  kube::ObjectReference status_;
  StatusText status_text_;
  bool was_halted_ = false;
  std::map<std::string, std::set<std::string>> warnings_;
  std::set<std::string> told_unplaced_;
};

}  // namespace plimsoll::autoscaler
