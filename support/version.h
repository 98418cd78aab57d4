#pragma once

#include <string>

namespace plimsoll {

// Such as "0.1.0".
std::string Version();

}  // namespace plimsoll
