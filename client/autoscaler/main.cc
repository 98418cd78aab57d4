#include "client/autoscaler/run.h"
#include "support/daemon/daemon_main.h"

int main(int argc, char** argv) {
  return plimsoll::DaemonMain("plimsoll-autoscaler",
                              "Grows and shrinks node groups by an estimator's plans.",
                              {argv + 1, argv + argc}, &plimsoll::autoscaler::Run);
}
