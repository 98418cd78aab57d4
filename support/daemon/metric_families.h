#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <string>

namespace plimsoll {

prometheus::Family<prometheus::Gauge>& Gauges(prometheus::Registry& registry,
                                              const std::string& name, const char* help);
prometheus::Family<prometheus::Counter>& Counters(prometheus::Registry& registry,
                                                  const std::string& name, const char* help);

// plimsoll_build_info, which every daemon serves.
void AddBuildInfo(prometheus::Registry& registry);

}  // namespace plimsoll
