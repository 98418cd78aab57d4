#pragma once

#include <httplib.h>

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace plimsoll {

// httplib's server, with a thread for each connection in place of its pool, which a few idle
// connections would fill. Past a limit the oldest connection makes way for the newest, so a probe
// is always answered. It takes one request a connection.
class HttpServer final : public httplib::Server {
 public:
  HttpServer();
  // Requires: it no longer listens.
  ~HttpServer() override;

  // Call once it is bound. httplib's own backlog is 5.
  void DeepenBacklog();

 private:
  struct Connection {
    // -1 once it is closed.
    socket_t socket;
    std::jthread thread;

    bool IsClosed() const { return socket < 0; }
  };

  bool process_and_close_socket(socket_t socket) override;
  void Serve(Connection& connection);
  // With the lock held.
  void CutAllBut(size_t newest);

  std::mutex mutex_;
  std::condition_variable closed_;
  // The oldest first.
  std::list<Connection> connections_;
};

}  // namespace plimsoll
