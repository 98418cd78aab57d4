// The figures as Markdown.
#pragma once

#include <optional>
#include <string>

#include "test/bench/side_by_side/from_dump.h"
#include "test/bench/side_by_side/measure.h"

namespace plimsoll::bench {

std::string ReportOn(const Settings& settings, const std::optional<Comparison>& live,
                     const std::vector<DumpFigure>& from_dump);
std::string ReportOn(const FleetFigures& fleet);

}  // namespace plimsoll::bench
