#include "test/harness/tunnel.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <stdexcept>
#include <vector>

namespace plimsoll::test {
namespace {

// `call` is bind or connect.
int OpenOnLoopback(int port, int (*call)(int, const sockaddr*, socklen_t)) {
  const sockaddr_in address = {.sin_family = AF_INET,
                               .sin_port = htons(static_cast<uint16_t>(port)),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (call(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0)
    return descriptor;
  close(descriptor);
  return -1;
}

}  // namespace

Socket::Socket(int port) : descriptor_(OpenOnLoopback(port, &connect)) {}
Socket::~Socket() { close(descriptor_); }

bool Socket::Send(std::string_view bytes) const {
  return send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

Tunnel::Tunnel(int target_port) : listener_(OpenOnLoopback(port_, &bind)) {
  if (listen(listener_, SOMAXCONN) != 0) throw std::runtime_error("the tunnel cannot listen");
  acceptor_ = std::jthread([this, target_port] {
    std::vector<std::jthread> relays;
    for (int client = 0; (client = accept(listener_, nullptr, nullptr)) >= 0;)
      relays.emplace_back(std::bind_front(&Tunnel::Relay, this), client, target_port);
  });
}

Tunnel::~Tunnel() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
}

void Tunnel::Relay(const std::stop_token& stop, int client, int target_port) {
  const int era = era_;
  std::array<char, 16384> block{};
  const Socket server(target_port);
  const std::string accepted = "HTTP/1.1 200 OK\r\n\r\n";
  bool open = !is_blocked && recv(client, block.data(), block.size(), 0) > 0 &&
              server.descriptor() >= 0 &&
              send(client, accepted.data(), accepted.size(), MSG_NOSIGNAL) > 0;
  std::array<pollfd, 2> ends = {{{client, POLLIN}, {server.descriptor(), POLLIN}}};
  while (open && !stop.stop_requested()) {
    if (poll(ends.data(), ends.size(), /*timeout=*/50) <= 0) continue;
    const int from = ends[0].revents != 0 ? 0 : 1;
    const ssize_t size = recv(ends[from].fd, block.data(), block.size(), 0);
    bytes_passed += size;
    open = size > 0 &&
           (era != era_ || send(ends[1 - from].fd, block.data(), size, MSG_NOSIGNAL) == size);
  }
  close(client);
}

}  // namespace plimsoll::test
