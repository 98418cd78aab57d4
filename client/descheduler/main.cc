#include "client/descheduler/run.h"
#include "support/daemon/daemon_main.h"

int main(int argc, char** argv) {
  return plimsoll::DaemonMain(
      "plimsoll-descheduler",
      "Takes back the replicas that a member cluster cannot run, for Karmada to place elsewhere.",
      {argv + 1, argv + argc}, &plimsoll::descheduler::Run);
}
