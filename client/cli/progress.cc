#include "client/cli/progress.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <iostream>
#include <mutex>

namespace plimsoll::cli {

Progress::Progress(kube::ObjectSink& sink)
    : sink_(sink), ticker_([this](const std::stop_token& stop) { Show(stop); }) {}

// A terminal gets one line that is rewritten and then cleared, and a log a line now and then.
void Progress::Show(const std::stop_token& stop) const {
  using std::chrono::milliseconds;
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  bool shown = false;
  for (milliseconds wait(1000);
       !stopped.wait_for(lock, stop, wait, [&] { return stop.stop_requested(); });
       wait = milliseconds(on_terminal ? 200 : 5000)) {
    // Until the first object, an exec plugin may be asking for a password.
    if (on_terminal && objects_ == 0) continue;
    std::cerr << "reading the cluster: " << objects_ << " objects so far"
              << (on_terminal ? "\r" : "\n");
    shown = true;
  }
  if (shown && on_terminal) std::cerr << "\x1b[K";
}

}  // namespace plimsoll::cli
