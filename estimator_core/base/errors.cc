#include "estimator_core/base/errors.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace plimsoll {

std::string Quoted(absl::string_view text) {
  constexpr size_t kLongest = 256;
  return absl::StrCat("\"", absl::CHexEscape(text.substr(0, kLongest)),
                      text.size() > kLongest ? "...\"" : "\"");
}

absl::Status WithContext(absl::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

}  // namespace plimsoll
