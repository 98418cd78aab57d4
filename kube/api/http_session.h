#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "kube/api/api_reply.h"
#include "kube/api/event_loop.h"

namespace plimsoll::kube {

class HttpTransfer;

// The transfers to one API server, which share a connection if it speaks HTTP/2. No session shares
// anything with another. For the loop's thread only; its destructor ends all transfers in silence.
class HttpSession {
 public:
  using Done = std::function<void(ApiResult)>;

  explicit HttpSession(EventLoop& loop);
  ~HttpSession();

  // Not from a body handler.
  void Start(std::unique_ptr<HttpTransfer> transfer, Done done);

 private:
  struct Job {
    std::unique_ptr<HttpTransfer> transfer;
    Done done;
  };

  void Open();
  // Returns the jobs that were running.
  std::deque<Job> Close();
  void StartNext();
  void Drive(int socket, int events);
  void Finish(void* handle, int outcome);

  static int OnSocket(void* handle, int socket, int wanted, void* session, void* unused);
  static int OnTimer(void* multi, long millis, void* session);

  EventLoop& loop_;
  TaskScope tasks_{loop_};
  // libcurl's multi handle, and its transfers by their handle.
  void* multi_ = nullptr;
  std::map<void*, Job> running_;
  EventLoop::TaskId timer_;
  // One transfer at a time looks for a connection. The next can then share it, and a server that is
  // down costs one attempt and one look-up of its name.
  void* connecting_ = nullptr;
  std::deque<Job> waiting_;
};

}  // namespace plimsoll::kube
