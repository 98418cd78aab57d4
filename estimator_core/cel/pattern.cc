#include "estimator_core/cel/pattern.h"

#include <re2/re2.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/cel/utf8.h"

namespace plimsoll::internal::cel {
namespace {

constexpr int64_t kPatternMemory = 1 << 20;

// Compiling builds a Unicode class, of up to hundreds of ranges, for each \p.
uint64_t WorkToParse(absl::string_view text) {
  uint64_t work = 1024 + 256 * text.size();
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i - 1] == '\\' && (text[i] == 'p' || text[i] == 'P')) work += 64 << 10;
  }
  return work;
}

}  // namespace

Pattern::Pattern(std::unique_ptr<const RE2> compiled) : compiled_(std::move(compiled)) {}
Pattern::~Pattern() = default;

absl::StatusOr<std::shared_ptr<const Pattern>> Pattern::Compile(absl::string_view text,
                                                                Meter& meter) {
  const auto not_modelled = [&] {
    return absl::UnimplementedError(absl::StrCat("the pattern ", Excerpt(text)));
  };
  // Only RE2 has \C.
  if (!meter.AddWork(WorkToParse(text)) || absl::StrContains(text, "\\C")) return not_modelled();
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(kPatternMemory);
  auto compiled = std::make_unique<const RE2>(re2::StringPiece(text.data(), text.size()), options);
  if (compiled->ok()) {
    meter.AddWork(uint64_t{128} * compiled->ProgramSize());
    return std::make_shared<const Pattern>(std::move(compiled));
  }
  if (compiled->error_code() == RE2::ErrorPatternTooLarge) {
    meter.AddWork(8 * kPatternMemory);
    return not_modelled();
  }
  // Go has (?<name>...), and more names for Unicode classes.
  const std::string& fault = compiled->error_arg();
  if ((absl::StartsWith(fault, "(?<") && !absl::StrContains(text, "(?<=") &&
       !absl::StrContains(text, "(?<!")) ||
      absl::StartsWithIgnoreCase(fault, "\\p"))
    return not_modelled();
  return absl::InvalidArgumentError(absl::StrCat(Excerpt(text), " is not a regular expression"));
}

std::optional<absl::string_view> Pattern::Find(absl::string_view text, size_t from,
                                               Meter& meter) const {
  re2::StringPiece match;
  if (!meter.AddWork((text.size() - from + 1) * compiled_->ProgramSize()) ||
      !compiled_->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, &match, 1))
    return std::nullopt;
  return absl::string_view(match.data(), match.size());
}

}  // namespace plimsoll::internal::cel
