#include "server/run.h"
#include "support/daemon/daemon_main.h"

int main(int argc, char** argv) {
  return plimsoll::DaemonMain(
      "plimsoll-estimator",
      "Tells schedulers over gRPC how many more replicas fit in a Kubernetes cluster.",
      {argv + 1, argv + argc}, &plimsoll::server::Run);
}
