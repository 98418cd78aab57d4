// The part of the Common Expression Language that Kubernetes' device selectors use. An expression
// is split into tokens, parsed and checked once, and its tree is then walked for each evaluation.
//
// Where Kubernetes and CEL's definition differ, this follows Kubernetes. What it lacks, such as
// times, URLs, addresses, formats and messages, it reports by name and never guesses at.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/cel/environment.h"
#include "estimator_core/cel/node.h"

namespace plimsoll::internal::cel {

class Program {
 public:
  static constexpr size_t kMaxBytes = 10'240;

  // INVALID_ARGUMENT if Kubernetes would surely refuse the expression, and UNIMPLEMENTED, with the
  // name of what it uses, if that is not modelled. `environment` must outlive the program.
  static absl::StatusOr<Program> Compile(absl::string_view source, const Environment& environment);

  const Type& type() const { return type_; }

  // Takes a value for each of the environment's variables, in order. The result may be a failure.
  // Time and memory are bounded as Meter says. Thread-safe.
  Value Run(std::vector<Value> variables) const;

 private:
  Program(Node root, Type type) : root_(std::move(root)), type_(std::move(type)) {}

  Node root_;
  Type type_;
};

}  // namespace plimsoll::internal::cel
