// Cluster Autoscaler's flags that do nothing here, or ask for what Plimsoll lacks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/flags/flag_set.h"

namespace plimsoll::autoscaler {

struct ForeignFlag {
  const char* name;
  // The one value that asks for nothing, or null if none asks for anything. For a switch it is
  // "false" or "either".
  const char* harmless = nullptr;

  bool IsSwitch() const;
};

std::span<const ForeignFlag> ForeignFlags();

// A flag with a harmless value goes to `without_effect`, once. Any other is a problem.
void AddForeignFlags(FlagSet& flags, std::vector<std::string>& without_effect);

}  // namespace plimsoll::autoscaler
