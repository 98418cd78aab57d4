#include "kube/api/http_session.h"

#include <curl/curl.h>
#include <sys/epoll.h>

#include <utility>

#include "kube/api/http_transfer.h"

namespace plimsoll::kube {

HttpSession::HttpSession(EventLoop& loop) : loop_(loop) {
  [[maybe_unused]] static const CURLcode kOnce = curl_global_init(CURL_GLOBAL_DEFAULT);
  Open();
}

HttpSession::~HttpSession() { Close(); }

void HttpSession::Open() {
  multi_ = curl_multi_init();
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, &OnSocket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, &OnTimer);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
}

std::deque<HttpSession::Job> HttpSession::Close() {
  std::deque<Job> jobs;
  for (auto& [handle, job] : std::exchange(running_, {})) {
    curl_multi_remove_handle(multi_, handle);
    jobs.push_back(std::move(job));
  }
  curl_multi_cleanup(multi_);
  loop_.Cancel(timer_);
  connecting_ = nullptr;
  return jobs;
}

void HttpSession::Start(std::unique_ptr<HttpTransfer> transfer, Done done) {
  waiting_.push_back({std::move(transfer), std::move(done)});
  StartNext();
}

void HttpSession::StartNext() {
  if (connecting_ != nullptr || waiting_.empty()) return;
  CURL* handle = connecting_ = waiting_.front().transfer->handle();
  running_[handle] = std::move(waiting_.front());
  waiting_.pop_front();
  running_[handle].transfer->WhenConnected([this, handle] {
    // libcurl connects again if the connection that it reused turns out to be closed.
    if (connecting_ != handle) return;
    connecting_ = nullptr;
    tasks_.Soon([this] { StartNext(); });
  });
  curl_multi_add_handle(multi_, handle);
}

void HttpSession::Drive(int socket, int events) {
  int count = 0;
  curl_multi_socket_action(multi_, socket, events, &count);
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count))
    Finish(message->easy_handle, message->data.result);
}

void HttpSession::Finish(void* handle, int outcome) {
  const Job job = std::move(running_.extract(handle).mapped());
  const ApiResult result = job.transfer->Result(static_cast<CURLcode>(outcome));
  curl_multi_remove_handle(multi_, handle);
  std::deque<Job> failed_with_it;
  if (handle == connecting_) {
    connecting_ = nullptr;
    failed_with_it.swap(waiting_);
  } else if (outcome == CURLE_OPERATION_TIMEDOUT) {
    // The connection may be dead, and libcurl would go on using it while it has other transfers.
    failed_with_it = Close();
    Open();
    StartNext();
  }
  job.done(result);
  // Never this reply's own status, which would be taken for the server's word on their requests.
  for (const Job& other : failed_with_it)
    other.done({absl::UnavailableError(result.status.message())});
}

int HttpSession::OnSocket(void* /*handle*/, int socket, int wanted, void* session,
                          void* /*unused*/) {
  auto* self = static_cast<HttpSession*>(session);
  if (wanted == CURL_POLL_REMOVE) {
    self->loop_.Unwatch(socket);
    return 0;
  }
  const auto flag_if = [](uint32_t bits, uint32_t flag) { return bits != 0 ? flag : 0; };
  self->loop_.Watch(
      socket, flag_if(wanted & CURL_POLL_IN, EPOLLIN) | flag_if(wanted & CURL_POLL_OUT, EPOLLOUT),
      [=](uint32_t ready) {
        self->Drive(socket, flag_if(ready & (EPOLLIN | EPOLLHUP | EPOLLERR), CURL_CSELECT_IN) |
                                flag_if(ready & EPOLLOUT, CURL_CSELECT_OUT));
      });
  return 0;
}

int HttpSession::OnTimer(void* /*multi*/, long millis, void* session) {
  auto* self = static_cast<HttpSession*>(session);
  self->loop_.Cancel(self->timer_);
  if (millis >= 0) {
    self->timer_ = self->loop_.After(absl::Milliseconds(millis),
                                     [self] { self->Drive(CURL_SOCKET_TIMEOUT, 0); });
  }
  return 0;
}

}  // namespace plimsoll::kube
