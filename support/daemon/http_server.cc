#include "support/daemon/http_server.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace plimsoll {
namespace {

constexpr size_t kMostConnections = 64;
constexpr size_t kMostHeaderBytes = size_t{32} << 10;
constexpr time_t kSilenceSeconds = 5;

class OnTheAcceptingThread final : public httplib::TaskQueue {
  void enqueue(std::function<void()> task) override { task(); }
  void shutdown() override {}
};

// httplib reads a line or a chunked body of any length.
class LimitedStream final : public httplib::Stream {
 public:
  LimitedStream(httplib::Stream& inner, size_t most_read) : inner_(inner), left_(most_read) {}

  ssize_t read(char* bytes, size_t size) override {
    const ssize_t count = left_ == 0 ? -1 : inner_.read(bytes, std::min(size, left_));
    if (count > 0) left_ -= count;
    return count;
  }
  ssize_t write(const char* bytes, size_t size) override { return inner_.write(bytes, size); }
  bool is_readable() const override { return inner_.is_readable(); }
  bool is_writable() const override { return inner_.is_writable(); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    inner_.get_remote_ip_and_port(ip, port);
  }
  void get_local_ip_and_port(std::string& ip, int& port) const override {
    inner_.get_local_ip_and_port(ip, port);
  }
  socket_t socket() const override { return inner_.socket(); }

 private:
  httplib::Stream& inner_;
  size_t left_;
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
  httplib::detail::process_client_socket(
      connection.socket, kSilenceSeconds, 0, kSilenceSeconds, 0, [this](httplib::Stream& stream) {
        bool is_closed = false;
        LimitedStream limited(stream, kMostHeaderBytes + payload_max_length_);
        // Each range would be another copy of the reply.
        return process_request(limited, /*close_connection=*/true, is_closed,
                               [](httplib::Request& request) { request.ranges.clear(); });
      });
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
