#pragma once

#include <string>

namespace plimsoll {

// Why a pod is refused, or kept off a node.
struct Reason {
  // A fixed word for programs, such as "resource" or "topologySpread". docs/model.md lists them.
  std::string rule;
  // Which resource, quota, label or port. May be empty.
  std::string subject;
  // For people. It names the subject too.
  std::string message;

  bool operator==(const Reason&) const = default;
};

}  // namespace plimsoll
