// Results as Markdown.
#pragma once

#include <string>

#include "test/bench/side_by_side/measure.h"

namespace plimsoll::bench {

std::string ReportOn(const Settings& settings, const Comparison& result);
std::string ReportOn(const FleetFigures& fleet);

}  // namespace plimsoll::bench
