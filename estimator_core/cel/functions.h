// The functions that every expression can call.
#pragma once

#include <vector>

#include "estimator_core/cel/overload.h"

namespace plimsoll::internal::cel {

std::vector<Overload> Operators();
// With type() and the functions of optionals.
std::vector<Overload> Conversions();
// With those that take patterns.
std::vector<Overload> StringFunctions();
// With size() and `in` for maps, and the sets library.
std::vector<Overload> ListFunctions();

// Requires: two numbers of one kind.
Value Sum(const Value& a, const Value& b);

}  // namespace plimsoll::internal::cel
