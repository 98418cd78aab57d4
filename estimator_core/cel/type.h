#pragma once

#include <optional>
#include <string>
#include <vector>

#include "estimator_core/cel/value.h"

namespace plimsoll::internal::cel {

// What is known of a value before evaluation.
struct Type {
  Kind kind = Kind::kDyn;
  // Of a host's type, or of a placeholder.
  std::string name;
  // The item type of a list or optional, or the key and value types of a map.
  std::vector<Type> parameters;

  // Reads a spelling such as "map(string,list(A))". A single capital is a placeholder, and an
  // unknown name is a host's type. Requires: well formed, without spaces.
  static Type Named(absl::string_view spelling);
  // Parameters that are very large become dyn, since a few bindings can double a type many times.
  static Type Of(Kind kind, std::vector<Type> parameters = {});

  // Dyn if there is no such parameter.
  Type Parameter(size_t i) const { return i < parameters.size() ? parameters[i] : Type(); }
  // Whether a value of this type could be of kind `other`.
  bool MayBe(Kind other) const { return kind == other || kind == Kind::kDyn; }
  std::string Spelling() const;

  bool operator==(const Type&) const = default;
};

// The type that covers both, or nothing if they conflict.
std::optional<Type> Join(const Type& a, const Type& b);

}  // namespace plimsoll::internal::cel
