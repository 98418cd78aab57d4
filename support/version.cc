#include "support/version.h"

namespace plimsoll {

std::string Version() { return PLIMSOLL_VERSION; }

}  // namespace plimsoll
