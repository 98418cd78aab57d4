#include "estimator_core/cel/type.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace plimsoll::internal::cel {
namespace {

Type TakeType(absl::string_view& rest) {
  const absl::string_view name = rest.substr(0, rest.find_first_of("(,)"));
  rest.remove_prefix(name.size());
  Type type = {.kind = name.size() == 1 ? Kind::kParameter : Kind::kOpaque,
               .name = std::string(name)};
  for (int i = 0; i <= static_cast<int>(Kind::kDyn); ++i) {
    if (NameOf(static_cast<Kind>(i)) == name) type = {.kind = static_cast<Kind>(i)};
  }
  if (absl::ConsumePrefix(&rest, "(")) {
    do {
      type.parameters.push_back(TakeType(rest));
    } while (absl::ConsumePrefix(&rest, ","));
    absl::ConsumePrefix(&rest, ")");
  }
  return type;
}

size_t CountParts(const Type& type) {
  size_t parts = 1;
  for (const Type& parameter : type.parameters) parts += CountParts(parameter);
  return parts;
}

bool IsNullable(const Type& type) {
  return type.kind == Kind::kOpaque || type.kind == Kind::kOptional;
}

}  // namespace

Type Type::Named(absl::string_view spelling) { return TakeType(spelling); }

Type Type::Of(Kind kind, std::vector<Type> parameters) {
  constexpr size_t kMostParts = 8;
  for (Type& parameter : parameters) {
    if (CountParts(parameter) > kMostParts) parameter = {};
  }
  return {.kind = kind, .parameters = std::move(parameters)};
}

std::string Type::Spelling() const {
  std::string spelling = name.empty() ? std::string(NameOf(kind)) : name;
  for (size_t i = 0; i < parameters.size(); ++i)
    absl::StrAppend(&spelling, i == 0 ? "(" : ",", parameters[i].Spelling());
  return parameters.empty() ? spelling : spelling + ")";
}

std::optional<Type> Join(const Type& a, const Type& b) {
  if (a.kind == Kind::kDyn || b.kind == Kind::kDyn) return Type();
  if (a.kind == Kind::kNull && IsNullable(b)) return b;
  if (b.kind == Kind::kNull && IsNullable(a)) return a;
  if (a.kind != b.kind || a.name != b.name) return std::nullopt;
  Type joined = a;
  for (size_t i = 0; i < a.parameters.size(); ++i) {
    std::optional<Type> parameter = Join(a.parameters[i], b.Parameter(i));
    if (!parameter) return std::nullopt;
    joined.parameters[i] = *std::move(parameter);
  }
  return joined;
}

}  // namespace plimsoll::internal::cel
