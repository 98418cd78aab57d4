#include "support/daemon/metric_families.h"

#include "support/version.h"

namespace plimsoll {

prometheus::Family<prometheus::Gauge>& Gauges(prometheus::Registry& registry,
                                              const std::string& name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

prometheus::Family<prometheus::Counter>& Counters(prometheus::Registry& registry,
                                                  const std::string& name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

void AddBuildInfo(prometheus::Registry& registry) {
  Gauges(registry, "plimsoll_build_info", "Always 1; the label gives the version")
      .Add({{"version", Version()}})
      .Set(1);
}

}  // namespace plimsoll
