#include "server/rpc/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "support/grpc_unstable.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

// A higher limit on open files counts as this.
constexpr int64_t kMostDescriptors = 20'000;

// A listening socket, or -1. Sets `port` if it was 0.
int Bind(const std::string& host, int& port) {
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), absl::StrCat(port).c_str(), &hints, &found) != 0) return -1;
  const absl::Cleanup release = [found] { freeaddrinfo(found); };
  for (addrinfo* each = found; each != nullptr; each = each->ai_next) {
    const int listening = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const auto set = [&](int level, int option, int value) {
      setsockopt(listening, level, option, &value, sizeof(value));
    };
    set(SOL_SOCKET, SO_REUSEADDR, 1);
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    set(IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (bind(listening, each->ai_addr, each->ai_addrlen) == 0 &&
        listen(listening, SOMAXCONN) == 0 &&
        getsockname(listening, each->ai_addr, &each->ai_addrlen) == 0) {
      // An IPv6 address has its port in the same place.
      port = ntohs(reinterpret_cast<const sockaddr_in*>(each->ai_addr)->sin_port);
      return listening;
    }
    close(listening);
  }
  return -1;
}

// A TCP health check resets at once, which gRPC would log each time.
bool IsConnected(int connection) {
  sockaddr peer{};
  socklen_t size = sizeof(peer);
  return getpeername(connection, &peer, &size) == 0;
}

void SetLimits(int most_streams, grpc::ServerBuilder& builder) {
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, most_streams);
  // Later releases of gRPC allow more by default.
  builder.AddChannelArgument(GRPC_ARG_MAX_METADATA_SIZE, 8 << 10);
  // A client connects again when it next has a call.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, 30 * 60'000);
  // See Inflate in messages.h.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Start(
    HostPort address, const std::shared_ptr<grpc::ServerCredentials>& credentials,
    grpc::ServerBuilder& builder, const Setting& setting) {
  int socket = -1;
  for (const std::string& host : address.HostsToBind()) {
    if (socket < 0) socket = Bind(host, address.port);
  }
  if (socket < 0) return address.CannotServe(setting.what);
  std::unique_ptr<Listener> listener(new Listener(socket, setting));
  listener->hand_over_ = internal::TakeConnections(builder, credentials);
  SetLimits(setting.most_streams, builder);
  listener->server_ = builder.BuildAndStart();
  if (!listener->server_) return absl::InternalError(absl::StrCat("cannot start ", setting.what));
  listener->thread_ = std::jthread(std::bind_front(&Listener::Accept, listener.get()));
  Log(Severity::kInfo, absl::StrCat("serving ", setting.what), {{"address", address.ToString()}});
  return listener;
}

Listener::~Listener() {
  thread_.request_stop();
  shutdown(socket_, SHUT_RDWR);
  thread_ = {};
  close(socket_);
  if (server_) server_->Shutdown(absl::ToChronoTime(absl::Now() + setting_.drain_time));
}

void Listener::Accept(const std::stop_token& stop) const {
  const double most = setting_.share_of_files *
                      static_cast<double>(std::min(kMostDescriptors, sysconf(_SC_OPEN_MAX)));
  absl::Time next_warning = absl::InfinitePast();
  while (!stop.stop_requested()) {
    // accept4 would pick its number before it waits.
    if (pollfd waiting = {.fd = socket_, .events = POLLIN}; poll(&waiting, 1, -1) <= 0) continue;
    // It gets the lowest free number, which so tells how many are in use.
    const int connection = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (connection < 0) {
      absl::SleepFor(absl::Milliseconds(10));
    } else if (!IsConnected(connection)) {
      close(connection);
    } else if (connection < most) {
      hand_over_(socket_, connection);
    } else {
      close(connection);
      if (absl::Now() < next_warning) continue;
      next_warning = absl::Now() + absl::Minutes(1);
      Log(Severity::kWarning, "closing new gRPC connections, since too many files are open");
    }
  }
}

}  // namespace plimsoll::server
