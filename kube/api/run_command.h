#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace plimsoll::kube {

struct Command {
  // The first is the program, looked up in PATH if it has no slash.
  std::vector<std::string> arguments;
  // On top of this process's environment.
  std::map<std::string, std::string> environment;
  // Gets our standard input, and as long as it likes. Otherwise it has two minutes.
  bool interactive = false;
  size_t most_output = size_t{1} << 20;
  // If set, it is asked often while the command runs. A yes kills the command.
  std::function<bool()> must_give_way;
};

// Returns the command's standard output; its standard error is ours. NOT_FOUND if there is no such
// program. A stop request kills it.
absl::StatusOr<std::string> RunCommand(Command command, const std::stop_token& stop);

}  // namespace plimsoll::kube
