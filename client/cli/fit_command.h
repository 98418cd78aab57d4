#pragma once

#include <string>
#include <vector>

namespace plimsoll::cli {

// `plimsoll fit`. Returns the exit code.
int RunFit(const std::vector<std::string>& arguments);

}  // namespace plimsoll::cli
