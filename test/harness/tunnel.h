#pragma once

#include <atomic>
#include <string>
#include <thread>

#include "test/harness/process.h"

namespace plimsoll::test {

// A TCP connection to a loopback port.
class Socket {
 public:
  explicit Socket(int port);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  int descriptor() const { return descriptor_; }
  bool Send(std::string_view bytes) const;

 private:
  int descriptor_;
};

// An HTTP proxy that tunnels every CONNECT to one loopback port, whatever host it names.
class Tunnel {
 public:
  explicit Tunnel(int target_port);
  ~Tunnel();

  int port() const { return port_; }
  // The connections so far stay open and pass nothing more, as after a NAT has forgotten them.
  void SilenceOpenConnections() { ++era_; }
  // While set, new ones are closed at once.
  std::atomic<bool> is_blocked = false;
  std::atomic<int64_t> bytes_passed = 0;

 private:
  void Relay(const std::stop_token& stop, int client, int target_port);

  int port_ = FreePort();
  int listener_;
  std::atomic<int> era_ = 0;
  std::jthread acceptor_;
};

}  // namespace plimsoll::test
