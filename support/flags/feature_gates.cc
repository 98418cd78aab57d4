#include "support/flags/feature_gates.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"

namespace plimsoll {

absl::Status FeatureGates::Set(const std::string& list) {
  for (const absl::string_view item : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    const std::pair<absl::string_view, absl::string_view> setting =
        absl::StrSplit(item, absl::MaxSplits('=', 1));
    const std::string name(absl::StripAsciiWhitespace(setting.first));
    bool enabled = false;
    if (name.empty() || !absl::SimpleAtob(absl::StripAsciiWhitespace(setting.second), &enabled)) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quoted(item), " is not NAME=true or NAME=false"));
    }
    settings_[name] = enabled;
  }
  return absl::OkStatus();
}

bool FeatureGates::Enabled(const std::string& name) const {
  const auto setting = settings_.find(name);
  return setting == settings_.end() || setting->second;
}

}  // namespace plimsoll
