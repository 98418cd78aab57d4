#include "kube/api/event_loop.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace plimsoll::kube {

using Clock = std::chrono::steady_clock;

EventLoop::EventLoop()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), alarm_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  Watch(alarm_, EPOLLIN, [this](uint32_t /*events*/) {
    eventfd_t rings = 0;
    eventfd_read(alarm_, &rings);
  });
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

EventLoop::~EventLoop() {
  Stop();
  close(alarm_);
  close(epoll_);
}

EventLoop::TaskId EventLoop::After(absl::Duration delay, Task task) {
  const auto due = Clock::now() + absl::ToChronoNanoseconds(std::min(delay, absl::Hours(24)));
  const std::lock_guard lock(mutex_);
  const auto added = tasks_.emplace(TaskId(due, ++tasks_added_), std::move(task)).first;
  if (added == tasks_.begin()) eventfd_write(alarm_, 1);
  return added->first;
}

void EventLoop::Cancel(TaskId id) {
  const std::lock_guard lock(mutex_);
  tasks_.erase(id);
}

void EventLoop::Stop() {
  thread_.request_stop();
  eventfd_write(alarm_, 1);
  if (thread_.joinable()) thread_.join();
}

void EventLoop::Watch(int socket, uint32_t events, std::function<void(uint32_t)> on_ready) {
  epoll_event wanted{.events = events, .data = {.fd = socket}};
  sockets_[socket] = std::move(on_ready);
  if (epoll_ctl(epoll_, EPOLL_CTL_MOD, socket, &wanted) != 0)
    epoll_ctl(epoll_, EPOLL_CTL_ADD, socket, &wanted);
}

void EventLoop::Unwatch(int socket) {
  sockets_.erase(socket);
  epoll_ctl(epoll_, EPOLL_CTL_DEL, socket, nullptr);
}

void EventLoop::Run(const std::stop_token& stop) {
  std::array<epoll_event, 64> ready{};
  while (!stop.stop_requested()) {
    const int count = epoll_wait(epoll_, ready.data(), ready.size(), MillisToNextTask());
    for (int i = 0; i < count; ++i) {
      const auto socket = sockets_.find(ready[i].data.fd);
      if (socket == sockets_.end()) continue;
      // A copy, since it may stop watching its own socket.
      const std::function<void(uint32_t)> on_ready = socket->second;
      on_ready(ready[i].events);
    }
    RunDueTasks();
  }
}

// One at a time, since a task may cancel the next.
void EventLoop::RunDueTasks() {
  const Clock::time_point now = Clock::now();
  while (true) {
    std::unique_lock lock(mutex_);
    if (tasks_.empty() || tasks_.begin()->first.first > now) return;
    const auto task = tasks_.extract(tasks_.begin());
    lock.unlock();
    task.mapped()();
  }
}

int EventLoop::MillisToNextTask() {
  const std::lock_guard lock(mutex_);
  if (tasks_.empty()) return -1;
  const auto wait =
      std::chrono::ceil<std::chrono::milliseconds>(tasks_.begin()->first.first - Clock::now());
  return static_cast<int>(std::max<int64_t>(wait.count(), 0));
}

}  // namespace plimsoll::kube
