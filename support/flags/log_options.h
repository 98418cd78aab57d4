#pragma once

#include <string>

#include "support/flags/flag_set.h"

namespace plimsoll {

// klog's flags. Those about log files and headers are accepted and do nothing.
struct LogOptions {
  std::string format = "text";
  int verbosity = 0;
  bool to_stderr = true;

  void AddFlags(FlagSet& flags);
  void Validate(Problems& problems) const;
  // Configures the process's logs.
  void Apply() const;
};

}  // namespace plimsoll
