#pragma once

#include <memory>
#include <string>
#include <vector>

#include "test/bench/side_by_side/wire.h"
#include "test/harness/process.h"

namespace plimsoll::bench {

// Latencies, in seconds.
class Samples {
 public:
  void Add(double seconds) { values_.push_back(seconds); }
  void Add(const Samples& more);
  bool empty() const { return values_.empty(); }
  size_t size() const { return values_.size(); }
  // By nearest rank. Requires: not empty.
  double Percentile(double percent) const;

 private:
  std::vector<double> values_;
};

// Requests to one method, which are sent in turn.
struct Load {
  Load(Method to, std::string (*request)(int), int count);

  Method method;
  std::vector<std::string> requests;
};

// A running server. A call that fails is an exception.
class Contender {
 public:
  // Adds --server-port to the command, and returns once it has answered `first_request`.
  Contender(const test::Arguments& command, const std::string& first_request);

  int port() const { return port_; }
  test::Process& process() { return *process_; }
  double seconds_to_first_answer() const { return seconds_to_first_answer_; }
  double PeakMebibytes() const { return static_cast<double>(process_->Status("VmHWM")) / 1024; }

  int32_t Ask(Method method, const std::string& request) const;
  // Asks until the answer is OK, for up to ten minutes.
  void Await(const std::string& request);

  // One call after another, for at least this long.
  Samples Time(const Load& load, double seconds);
  // The same while `planners` callers on another connection ask for scale-down plans. One that is
  // refused asks again at once.
  Samples TimeBesidePlans(const Load& load, int planners, double seconds);
  double CallsPerSecond(const Load& load, int callers, double seconds) const;

 private:
  int port_ = test::FreePort();
  std::unique_ptr<test::Process> process_;
  Caller caller_{port_};
  double seconds_to_first_answer_ = 0;
  size_t calls_timed_ = 0;
};

}  // namespace plimsoll::bench
