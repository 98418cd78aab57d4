#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "estimator_core/cel/value.h"

namespace plimsoll::internal::cel {

class Overload;
class Pattern;

enum class Op : uint8_t {
  kLiteral,
  kVariable,
  // Operands: a container and a key, which for kSelect is a string literal.
  kSelect,
  kIndex,
  // Of a function or an operator. A method's first operand is its receiver.
  kCall,
  kList,
  // Operands: keys and values in turn.
  kMap,
  // `?x` in a list, or the value of `?key: x` in a map.
  kIfPresent,
  // With any number of operands, so that a long chain is not deep.
  kAnd,
  kOr,
  kConditional,

  // The checker makes the rest out of calls. This one's operands are those of kSelect.
  kHas,
  kOptionalOr,
  kOptionalOrValue,
  // Operands: what the variables are drawn from, perhaps a filter, and the body.
  kBind,
  kOptionalMap,
  kOptionalFlatMap,
  kAll,
  kExists,
  kExistsOne,
  kFilter,
  kToList,
  kToMap,
  kToEntries,
};

struct Node {
  Op op = Op::kLiteral;
  // Of a variable, function or operator.
  std::string name;
  Value literal;
  std::vector<Node> operands;
  bool is_method = false;
  // For `.?` and `[?`.
  bool is_optional = false;
  int height = 0;

  // The checker sets the rest. A variable's place among those in scope, outermost first.
  size_t slot = 0;
  // How many variables a macro declares.
  size_t variables = 0;
  // Those that the operands' types allow.
  std::vector<const Overload*> overloads;
  // Set if a call's pattern is a literal.
  std::shared_ptr<const Pattern> pattern;
};

}  // namespace plimsoll::internal::cel
