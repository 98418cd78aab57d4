#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "support/daemon/metric_families.h"
#include "support/log.h"

namespace plimsoll {

inline auto& SetAsideGauges(prometheus::Registry& registry, const std::string& source) {
  return Gauges(registry, "plimsoll_" + source + "_objects_set_aside",
                "Objects of this resource that cannot be read");
}

// A kube::OnSetAside that logs each object, and counts them in "plimsoll_SOURCE_objects_set_aside".
// `registry` must outlive it. `labels` go into both.
inline auto ReportSetAside(prometheus::Registry& registry, const std::string& source,
                           prometheus::Labels labels = {}) {
  auto& gauges = SetAsideGauges(registry, source);
  return [&gauges, labels](absl::string_view resource, const std::string& name,
                           const std::string& why, int change) mutable {
    labels["resource"] = std::string(resource);
    gauges.Add(labels).Increment(change);
    if (change < 0) return;
    std::vector<LogField> fields;
    fields.reserve(labels.size() + 2);
    for (const auto& [key, value] : labels) fields.push_back({key, value});
    fields.insert(fields.end(), {{"name", name}, {"err", why}});
    Log(Severity::kWarning, "setting aside an object that cannot be read", fields);
  };
}

}  // namespace plimsoll
