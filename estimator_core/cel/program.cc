#include "estimator_core/cel/program.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/cel/checker.h"
#include "estimator_core/cel/evaluator.h"
#include "estimator_core/cel/parser.h"

namespace plimsoll::internal::cel {

absl::StatusOr<Program> Program::Compile(absl::string_view source, const Environment& environment) {
  if (source.size() > kMaxBytes)
    return absl::InvalidArgumentError(absl::StrCat("longer than ", kMaxBytes, " bytes"));
  absl::StatusOr<Node> root = Parse(source);
  if (!root.ok()) return root.status();
  absl::StatusOr<Type> type = Check(*root, environment);
  if (!type.ok()) return type.status();
  return Program(*std::move(root), *std::move(type));
}

Value Program::Run(std::vector<Value> variables) const {
  return Evaluate(root_, std::move(variables));
}

}  // namespace plimsoll::internal::cel
