#pragma once

#include <prometheus/gauge.h>

#include "absl/functional/function_ref.h"
#include "support/daemon/signals.h"
#include "support/log.h"

namespace plimsoll {

// Keeps `gauge` at 1 while this process leads, until a stop signal comes.
inline void ReportLeadUntilStopped(prometheus::Gauge& gauge, absl::FunctionRef<bool()> leads) {
  const char* signal = nullptr;
  while (signal == nullptr) {
    gauge.Set(leads() ? 1 : 0);
    signal = WaitForStopSignal(absl::Milliseconds(50));
  }
  Log(Severity::kInfo, "stopping", {{"signal", signal}});
}

}  // namespace plimsoll
