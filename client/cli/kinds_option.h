#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kube/kinds/kind_table.h"
#include "support/flags/flag_set.h"

namespace plimsoll::cli {

struct KindsOption {
  std::vector<std::string> files;

  void AddFlag(FlagSet& flags) {
    flags.AddList("--workload-kinds", "FILE", files,
                  "Says where more custom kinds keep their pods. May be repeated");
  }
  // An estimator reads autoscalers' targets itself, and knows only the built-in kinds.
  void ValidateForAutoscalers(const std::string& estimator_address, Problems& problems) const {
    if (!files.empty() && !estimator_address.empty())
      problems.emplace_back("--workload-kinds: an estimator reads targets by its built-in kinds");
  }
  absl::StatusOr<std::shared_ptr<const kube::KindTable>> Load() const {
    return kube::KindTable::Load(files);
  }
};

}  // namespace plimsoll::cli
