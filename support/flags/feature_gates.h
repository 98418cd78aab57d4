#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"

namespace plimsoll {

// The value of --feature-gates. Any name is accepted, since manifests pass one list to every
// Karmada component.
class FeatureGates {
 public:
  // Reads "Name=true,Other=false". A later setting wins.
  absl::Status Set(const std::string& list);

  // A gate is on unless it was turned off by name.
  bool Enabled(const std::string& name) const;

 private:
  std::map<std::string, bool> settings_;
};

}  // namespace plimsoll
