#pragma once

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::fuzz {

struct Target {
  void (*run)(absl::string_view input);
  // Valid inputs to start from.
  std::vector<std::string> (*seeds)();
};

Target Quantities();
Target Frames();
Target Manifests();
Target Requests();
Target Selectors();

inline void Require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "does not hold: " << what << "\n";
  std::abort();
}

// A ShouldStop that counts steps, so that an input does the same each time.
class Budget {
 public:
  bool operator()() const { return ++steps_ > 300; }

 private:
  mutable int steps_ = 0;
};

// Whatever objects a parser let in, the rules must be able to work on them.
void Exercise(const Snapshot& snapshot);

}  // namespace plimsoll::fuzz
