#pragma once

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "estimator_core/cel/meter.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace plimsoll::internal::cel {

// A regular expression with the syntax and meaning that Go gives it.
class Pattern {
 public:
  // INVALID_ARGUMENT if Go would refuse it. UNIMPLEMENTED if it is too large, or uses one of the
  // few forms on which Go and RE2 differ.
  static absl::StatusOr<std::shared_ptr<const Pattern>> Compile(absl::string_view text,
                                                                Meter& meter);
  explicit Pattern(std::unique_ptr<const re2::RE2> compiled);
  ~Pattern();

  // The first match that starts at byte `from` or later. Nothing, too, if the meter runs out.
  std::optional<absl::string_view> Find(absl::string_view text, size_t from, Meter& meter) const;

 private:
  std::unique_ptr<const re2::RE2> compiled_;
};

}  // namespace plimsoll::internal::cel
