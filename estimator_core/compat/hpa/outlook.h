#pragma once

#include "estimator_core/hpa/report.h"

namespace plimsoll::hpa {

using Outlook = internal::HpaReport;
using Outlooks = internal::HpaReports;

inline absl::StatusOr<Outlooks> LookAhead(const Snapshot& snapshot, const Inputs& inputs,
                                          const std::string& name, const Settings& settings,
                                          ShouldStop should_stop) {
  return internal::ReportOnHpas(snapshot, inputs, name, settings, should_stop);
}

}  // namespace plimsoll::hpa
