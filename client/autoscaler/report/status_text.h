#pragma once

#include <map>
#include <string>
#include <utility>

#include "client/autoscaler/report/round_report.h"
#include "kube/files/documents.h"

namespace plimsoll::autoscaler {

// Writes the YAML of Cluster Autoscaler's status ConfigMap.
class StatusText {
 public:
  std::string For(const RoundReport& report);

 private:
  // By a condition's place: its status, and since when it has had it.
  using Transitions = std::map<std::string, std::pair<std::string, absl::Time>>;

  kube::Json Condition(const std::string& place, const char* status, const kube::Json& details);
  kube::Json ScaleDown(const std::string& place, int32_t candidates);
  kube::Json OfGroup(const GroupState& state, const Shrinkage& shrinkage);

  absl::Time now_;
  Transitions earlier_;
  Transitions transitions_;
};

// As Go prints a time.
std::string StatusTime(absl::Time time);

}  // namespace plimsoll::autoscaler
