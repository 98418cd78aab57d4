#include "support/grpc_logs.h"

#include <grpc/support/log.h>

#include "support/log.h"

namespace plimsoll {

void RouteGrpcLogs([[maybe_unused]] int min_verbosity) {
#ifdef PLIMSOLL_HAS_GPR_LOG_FUNCTION
  if (!LogVerbosityIsAtLeast(min_verbosity)) {
    gpr_set_log_function([](gpr_log_func_args*) {});
    return;
  }
  gpr_set_log_function([](gpr_log_func_args* entry) {
    Log(entry->severity == GPR_LOG_SEVERITY_ERROR ? Severity::kWarning : Severity::kInfo, "gRPC",
        {{"detail", entry->message}});
  });
#endif
}

}  // namespace plimsoll
