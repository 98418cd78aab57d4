#include "estimator_core/devices/cel_semver.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <variant>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::internal {
namespace {

// A number comes before any word, as it does in the variant.
using VersionPart = std::variant<uint64_t, std::string>;

// Without the build, which takes no part in comparisons.
struct SemverValue final : cel::Opaque {
  absl::string_view TypeName() const override { return "Semver"; }
  bool Equals(const Opaque& other) const override {
    return CompareTo(static_cast<const SemverValue&>(other)) == 0;
  }
  uint64_t Weight() const override { return weight; }

  int CompareTo(const SemverValue& other) const {
    const auto rank = [](const SemverValue& version) {
      return std::tuple(version.numbers, version.prerelease.empty());
    };
    const auto order =
        rank(*this) == rank(other) ? prerelease <=> other.prerelease : rank(*this) <=> rank(other);
    return std::is_lt(order) ? -1 : static_cast<int>(std::is_gt(order));
  }

  std::array<uint64_t, 3> numbers = {};
  std::vector<VersionPart> prerelease;
  uint64_t weight = 0;
};

const SemverValue& SemverIn(const cel::Value& value) {
  return static_cast<const SemverValue&>(value.opaque());
}

bool IsVersionWord(absl::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '-'; });
}

std::optional<VersionPart> ReadVersionPart(absl::string_view text) {
  if (!IsVersionWord(text)) return std::nullopt;
  if (!std::ranges::all_of(text, absl::ascii_isdigit)) return std::string(text);
  uint64_t number = 0;
  if ((text.size() > 1 && text[0] == '0') || !absl::SimpleAtoi(text, &number)) return std::nullopt;
  return number;
}

// Removes the first `mark` and all after it from `text`, and returns the dotted parts of that.
std::vector<absl::string_view> CutVersionAt(char mark, absl::string_view& text) {
  const size_t at = text.find(mark);
  if (at == absl::string_view::npos) return {};
  const absl::string_view tail = text.substr(at + 1);
  text = text.substr(0, at);
  return absl::StrSplit(tail, '.');
}

bool ReadSemver(absl::string_view text, SemverValue& version) {
  version.weight = text.size() * sizeof(VersionPart);
  if (!std::ranges::all_of(CutVersionAt('+', text), IsVersionWord)) return false;
  for (const absl::string_view word : CutVersionAt('-', text)) {
    std::optional<VersionPart> part = ReadVersionPart(word);
    if (!part) return false;
    version.prerelease.push_back(*std::move(part));
  }
  const std::vector<absl::string_view> numbers = absl::StrSplit(text, '.');
  if (numbers.size() != version.numbers.size()) return false;
  for (size_t i = 0; i < numbers.size(); ++i) {
    const std::optional<VersionPart> part = ReadVersionPart(numbers[i]);
    if (!part || !std::holds_alternative<uint64_t>(*part)) return false;
    version.numbers[i] = std::get<uint64_t>(*part);
  }
  return true;
}

// Drops a leading "v" and leading zeros, and fills in a missing minor or patch number.
std::string NormalizedVersion(absl::string_view text) {
  std::vector<std::string> parts =
      absl::StrSplit(absl::StripPrefix(text, "v"), absl::MaxSplits('.', 2));
  for (std::string& part : parts) {
    if (part.size() < 2) continue;
    part.erase(0, part.find_first_not_of('0'));
    if (part.empty() || !absl::ascii_isdigit(part[0])) part.insert(0, "0");
  }
  // A short version with a prerelease or a build stays short, and so is refused.
  if (parts.back().find_first_of("+-") == std::string::npos) parts.resize(3, "0");
  return absl::StrJoin(parts, ".");
}

cel::Value ToSemver(const cel::Call& c) {
  if (!c.meter.AddWork(c[0].text().size() * sizeof(VersionPart))) return {};
  return c.size() > 1 && c[1].as_bool() ? CelSemver(NormalizedVersion(c[0].text()))
                                        : CelSemver(c[0].text());
}

cel::Value IsSemver(const cel::Call& c) { return cel::Value::Bool(!ToSemver(c).failed()); }

template <size_t kIndex>
cel::Value VersionNumber(const cel::Call& c) {
  return cel::Value::Int(static_cast<int64_t>(SemverIn(c[0]).numbers[kIndex]));
}

int CompareSemvers(const cel::Call& c) { return SemverIn(c[0]).CompareTo(SemverIn(c[1])); }

}  // namespace

cel::Value CelSemver(absl::string_view text) {
  auto version = std::make_shared<SemverValue>();
  if (ReadSemver(text, *version)) return cel::Value::OfOpaque(std::move(version));
  return cel::Value::Error(absl::StrCat(Quoted(text), " is not a version such as 1.2.3"));
}

std::vector<cel::Overload> CelSemverFunctions() {
  using cel::Call;
  using cel::Value;
  return {
      {"semver string Semver", ToSemver, cel::Price::kScanFirst},
      {"semver string bool Semver", ToSemver, cel::Price::kScanFirst},
      {"isSemver string bool", IsSemver, cel::Price::kScanFirst},
      {"isSemver string bool bool", IsSemver, cel::Price::kScanFirst},
      {".major Semver int", VersionNumber<0>},
      {".minor Semver int", VersionNumber<1>},
      {".patch Semver int", VersionNumber<2>},
      {".compareTo Semver Semver int", [](const Call& c) { return Value::Int(CompareSemvers(c)); }},
      {".isLessThan Semver Semver bool",
       [](const Call& c) { return Value::Bool(CompareSemvers(c) < 0); }},
      {".isGreaterThan Semver Semver bool",
       [](const Call& c) { return Value::Bool(CompareSemvers(c) > 0); }},
  };
}

}  // namespace plimsoll::internal
