// The measures that need no API server: reading a dump, and the questions on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "test/bench/side_by_side/measure.h"

namespace plimsoll::bench {

struct DumpFigure {
  std::string name;
  double seconds = 0;
  // The same for a tenth of the nodes.
  double seconds_at_a_tenth = 0;
  std::optional<double> floor;
  // The start of the answer.
  std::string said;
};

// Only those whose name has `part` in it.
std::vector<DumpFigure> MeasureFromDump(const Settings& settings, const std::string& part);

}  // namespace plimsoll::bench
