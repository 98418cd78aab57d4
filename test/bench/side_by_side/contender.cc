#include "test/bench/side_by_side/contender.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <thread>

#include "test/bench/requests.h"
#include "test/bench/side_by_side/live_cluster.h"

namespace plimsoll::bench {

void Samples::Add(const Samples& more) {
  values_.insert(values_.end(), more.values_.begin(), more.values_.end());
}

double Samples::Percentile(double percent) const {
  std::vector<double> sorted = values_;
  std::ranges::sort(sorted);
  const double rank = std::ceil(percent / 100 * static_cast<double>(sorted.size()));
  return sorted.at(static_cast<size_t>(rank) - 1);
}

Load::Load(Method to, std::string (*request)(int), int count) : method(to), requests(count) {
  for (int number = 0; number < count; ++number) requests[number] = request(number);
}

Contender::Contender(const test::Arguments& command, const std::string& first_request) {
  using test::operator+;
  const Clock::time_point start = Clock::now();
  process_ = std::make_unique<test::Process>(
      command + test::Arguments{"--server-port=" + std::to_string(port_)});
  Await(first_request);
  seconds_to_first_answer_ = SecondsSince(start);
}

void Contender::Await(const std::string& request) {
  const Clock::time_point start = Clock::now();
  while (!caller_.Call(Method::kReplicas, request).ok()) {
    if (process_->HasEnded() || SecondsSince(start) > 600)
      throw std::runtime_error("a server did not come to answer: " + process_->Errors());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    // A channel that found the port closed would back off for a second or more.
    caller_ = Caller(port_);
  }
}

int32_t Contender::Ask(Method method, const std::string& request) const {
  const absl::StatusOr<int32_t> count = caller_.Call(method, request);
  if (!count.ok()) throw std::runtime_error("a call failed: " + count.status().ToString());
  return *count;
}

Samples Contender::Time(const Load& load, double seconds) {
  Samples samples;
  for (const Clock::time_point start = Clock::now(); SecondsSince(start) < seconds;) {
    const std::string& request = load.requests[calls_timed_++ % load.requests.size()];
    const Clock::time_point sent = Clock::now();
    Ask(load.method, request);
    samples.Add(SecondsSince(sent));
  }
  return samples;
}

Samples Contender::TimeBesidePlans(const Load& load, int planners, double seconds) {
  const std::jthread others([&](const std::stop_token& stop) {
    const std::string request = ScaleDownRequest();
    Caller(port_)
        .CallAtOnce(planners, Method::kScaleDown,
                    [&] { return stop.stop_requested() ? nullptr : &request; })
        .IgnoreError();
  });
  Samples samples = Time(load, seconds);
  if (const auto plan = caller_.Call(Method::kScaleDown, ScaleDownRequest());
      absl::IsInvalidArgument(plan.status()))
    throw std::runtime_error("the plans failed: " + plan.status().ToString());
  return samples;
}

double Contender::CallsPerSecond(const Load& load, int callers, double seconds) const {
  size_t calls = 0;
  const Clock::time_point start = Clock::now();
  const absl::Status status = caller_.CallAtOnce(callers, load.method, [&] {
    return SecondsSince(start) < seconds ? &load.requests[calls++ % load.requests.size()] : nullptr;
  });
  if (!status.ok()) throw std::runtime_error("a call failed: " + status.ToString());
  return static_cast<double>(calls) / SecondsSince(start);
}

}  // namespace plimsoll::bench
