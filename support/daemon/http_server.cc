#include "support/daemon/http_server.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string_view>
#include <utility>

namespace plimsoll {
namespace {

constexpr size_t kMostConnections = 64;
constexpr size_t kMostHeaderBytes = size_t{32} << 10;
constexpr time_t kSilenceSeconds = 5;

// These two classes serve both httplib 0.11 and its current releases, whose interfaces differ.
class OnTheAcceptingThread final : public httplib::TaskQueue {
  using Queued = decltype(std::declval<httplib::TaskQueue>().enqueue({}));
  Queued enqueue(std::function<void()> task) override {
    task();
    return static_cast<Queued>(true);
  }
  void shutdown() override {}
};

// A socket from which only so much is read. httplib would take a line or a chunked body of any
// length.
class LimitedStream final : public httplib::Stream {
 public:
  LimitedStream(socket_t socket, size_t most_read) : socket_(socket), left_(most_read) {
    const timeval silence = {.tv_sec = kSilenceSeconds};
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
      setsockopt(socket, SOL_SOCKET, option, &silence, sizeof(silence));
  }

  // httplib asks for one byte at a time.
  ssize_t read(char* bytes, size_t size) override {
    if (unread_.empty()) {
      const ssize_t count =
          left_ == 0 ? -1 : recv(socket_, buffer_.data(), std::min(buffer_.size(), left_), 0);
      if (count <= 0) return count;
      left_ -= count;
      unread_ = {buffer_.data(), static_cast<size_t>(count)};
    }
    const size_t taken = unread_.copy(bytes, size);
    unread_.remove_prefix(taken);
    return static_cast<ssize_t>(taken);
  }
  ssize_t write(const char* bytes, size_t size) override {
    return send(socket_, bytes, size, MSG_NOSIGNAL);
  }
  socket_t socket() const override { return socket_; }

  // No handler asks for the addresses, and the socket's timeouts do the waiting.
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  bool is_readable() const override { return true; }
#ifdef CPPHTTPLIB_VERSION_NUM
  bool wait_readable() const override { return true; }
  bool wait_writable() const override { return true; }
  time_t duration() const override { return 0; }
#else
  bool is_writable() const override { return true; }
#endif

 private:
  const socket_t socket_;
  size_t left_;
  std::array<char, 4096> buffer_{};
  std::string_view unread_;
};

}  // namespace

HttpServer::HttpServer() {
  new_task_queue = [] { return new OnTheAcceptingThread(); };
  // httplib's default lets a second process share the port unnoticed.
  set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  set_payload_max_length(0);
}

HttpServer::~HttpServer() {
  {
    std::unique_lock lock(mutex_);
    // Lets the replies that are under way go out.
    closed_.wait_for(lock, std::chrono::seconds(1),
                     [this] { return std::ranges::all_of(connections_, &Connection::IsClosed); });
    CutAllBut(0);
  }
  connections_.clear();
}

void HttpServer::DeepenBacklog() { ::listen(svr_sock_, SOMAXCONN); }

bool HttpServer::process_and_close_socket(socket_t socket) {
  const std::lock_guard lock(mutex_);
  connections_.remove_if(std::mem_fn(&Connection::IsClosed));
  CutAllBut(kMostConnections - 1);
  Connection& connection = connections_.emplace_back(Connection{socket});
  connection.thread = std::jthread([this, &connection] { Serve(connection); });
  return true;
}

void HttpServer::Serve(Connection& connection) {
  LimitedStream stream(connection.socket, kMostHeaderBytes + payload_max_length_);
  bool is_closed = false;
  // Each range would be another copy of the reply.
  const auto drop_ranges = [](httplib::Request& request) { request.ranges.clear(); };
#ifdef CPPHTTPLIB_VERSION_NUM
  process_request(stream, "", 0, "", 0, /*close_connection=*/true, is_closed, drop_ranges);
#else
  process_request(stream, /*close_connection=*/true, is_closed, drop_ranges);
#endif
  const std::lock_guard lock(mutex_);
  close(std::exchange(connection.socket, -1));
  closed_.notify_all();
}

void HttpServer::CutAllBut(size_t newest) {
  for (const Connection& each : connections_ | std::views::reverse | std::views::drop(newest)) {
    if (!each.IsClosed()) ::shutdown(each.socket, SHUT_RDWR);
  }
}

}  // namespace plimsoll
