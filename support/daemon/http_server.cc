#include "support/daemon/http_server.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace plimsoll {
namespace {

constexpr size_t kMostConnections = 64;
constexpr time_t kSilenceSeconds = 5;

class OnTheAcceptingThread final : public httplib::TaskQueue {
  void enqueue(std::function<void()> task) override { task(); }
  void shutdown() override {}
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
        return process_request(stream, /*close_connection=*/true, is_closed, nullptr);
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
