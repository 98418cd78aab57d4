#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/time/time.h"

namespace plimsoll::kube {

// One thread that runs the timers and sockets of any number of clusters. All callbacks run on it.
// What they refer to may be destroyed by a task, or after Stop.
class EventLoop {
 public:
  using Task = std::function<void()>;
  using TaskId = std::pair<std::chrono::steady_clock::time_point, uint64_t>;

  EventLoop();
  ~EventLoop();

  // From any thread. Tasks with no delay run in order, after the sockets that are ready.
  TaskId After(absl::Duration delay, Task task);
  void Cancel(TaskId id);
  // From any other thread. No callback runs after it returns.
  void Stop();

  // From the loop's thread. `events`, and those passed to `on_ready`, are epoll's.
  void Watch(int socket, uint32_t events, std::function<void(uint32_t)> on_ready);
  void Unwatch(int socket);

 private:
  void Run(const std::stop_token& stop);
  void RunDueTasks();
  int MillisToNextTask();

  const int epoll_;
  const int alarm_;
  std::map<int, std::function<void(uint32_t)>> sockets_;

  std::mutex mutex_;
  std::map<TaskId, Task> tasks_;
  uint64_t tasks_added_ = 0;

  std::jthread thread_;
};

// Posts tasks that do not run once it has been destroyed.
class TaskScope {
 public:
  explicit TaskScope(EventLoop& loop) : loop_(loop) {}
  TaskScope(const TaskScope&) = delete;
  TaskScope& operator=(const TaskScope&) = delete;

  void After(absl::Duration delay, EventLoop::Task task) const {
    loop_.After(delay, [alive = std::weak_ptr(alive_), task = std::move(task)] {
      if (!alive.expired()) task();
    });
  }
  void Soon(EventLoop::Task task) const { After(absl::ZeroDuration(), std::move(task)); }

 private:
  EventLoop& loop_;
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace plimsoll::kube
