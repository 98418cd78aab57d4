#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/time/time.h"
#include "kube/api/api_reply.h"

namespace plimsoll::kube {

class HttpTransfer;

// One thread that runs transfers and timers, for any number of clusters. All callbacks run on it.
// Stop it before destroying what they refer to.
class HttpLoop {
 public:
  HttpLoop();
  ~HttpLoop();

  // From any thread.
  void After(absl::Duration delay, std::function<void()> task);
  // From any other thread. No callback runs after it returns.
  void Stop();

  // From a task or a `done`, and not from a body handler.
  void Start(std::unique_ptr<HttpTransfer> transfer, std::function<void(ApiResult)> done);

 private:
  using Clock = std::chrono::steady_clock;
  struct Running {
    std::unique_ptr<HttpTransfer> transfer;
    std::function<void(ApiResult)> done;
  };

  void Run(const std::stop_token& stop);
  void FinishTransfers();
  void RunDueTasks();
  int MillisToNextTask();

  // libcurl's multi handle, and its transfers by their handle.
  void* multi_;
  std::map<void*, Running> running_;

  std::mutex mutex_;
  std::multimap<Clock::time_point, std::function<void()>> tasks_;

  std::jthread thread_;
};

}  // namespace plimsoll::kube
