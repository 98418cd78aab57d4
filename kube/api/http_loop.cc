#include "kube/api/http_loop.h"

#include <curl/curl.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "kube/api/http_transfer.h"

namespace plimsoll::kube {
namespace {

CURLM* NewMultiHandle() {
  [[maybe_unused]] static const CURLcode kOnce = curl_global_init(CURL_GLOBAL_DEFAULT);
  return curl_multi_init();
}

}  // namespace

HttpLoop::HttpLoop()
    : multi_(NewMultiHandle()), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

HttpLoop::~HttpLoop() {
  Stop();
  for (const auto& [handle, running] : running_) curl_multi_remove_handle(multi_, handle);
  running_.clear();
  curl_multi_cleanup(multi_);
}

void HttpLoop::After(absl::Duration delay, std::function<void()> task) {
  const auto due = Clock::now() + absl::ToChronoNanoseconds(std::min(delay, absl::Hours(24)));
  {
    const std::lock_guard lock(mutex_);
    tasks_.emplace(due, std::move(task));
  }
  curl_multi_wakeup(multi_);
}

void HttpLoop::Stop() {
  thread_.request_stop();
  curl_multi_wakeup(multi_);
  if (thread_.joinable()) thread_.join();
}

void HttpLoop::Start(std::unique_ptr<HttpTransfer> transfer, std::function<void(ApiResult)> done) {
  CURL* handle = transfer->handle();
  running_[handle] = {std::move(transfer), std::move(done)};
  curl_multi_add_handle(multi_, handle);
}

void HttpLoop::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    int active = 0;
    curl_multi_perform(multi_, &active);
    FinishTransfers();
    RunDueTasks();
    curl_multi_poll(multi_, nullptr, 0, MillisToNextTask(), nullptr);
  }
}

void HttpLoop::FinishTransfers() {
  int queued = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi_, &queued)) {
    const auto finished = running_.extract(message->easy_handle);
    ApiResult result = finished.mapped().transfer->Result(message->data.result);
    curl_multi_remove_handle(multi_, finished.key());
    finished.mapped().done(std::move(result));
  }
}

void HttpLoop::RunDueTasks() {
  std::vector<std::function<void()>> due;
  {
    const std::lock_guard lock(mutex_);
    const auto end = tasks_.upper_bound(Clock::now());
    for (auto task = tasks_.begin(); task != end; ++task) due.push_back(std::move(task->second));
    tasks_.erase(tasks_.begin(), end);
  }
  for (const auto& task : due) task();
}

int HttpLoop::MillisToNextTask() {
  constexpr int64_t kLongestWait = 60'000;
  const std::lock_guard lock(mutex_);
  if (tasks_.empty()) return kLongestWait;
  const auto wait =
      std::chrono::ceil<std::chrono::milliseconds>(tasks_.begin()->first - Clock::now());
  return static_cast<int>(std::clamp<int64_t>(wait.count(), 0, kLongestWait));
}

}  // namespace plimsoll::kube
