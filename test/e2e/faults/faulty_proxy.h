#pragma once

#include <httplib.h>

#include <array>
#include <atomic>
#include <mutex>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "test/harness/control_plane.h"

namespace plimsoll::test {

// Passes GETs in plain HTTP on to an API server, and spoils some of the replies.
class FaultyProxy {
 public:
  enum Fault : uint8_t { kBusy, kBroken, kExpired, kCutOff, kSilent, kNone };

  FaultyProxy(ControlPlane& target, unsigned seed) : target_(target), random_(seed) {
    // One for each watch, and some for those whose client has left.
    server_.new_task_queue = [] { return new httplib::ThreadPool(96); };
    server_.set_keep_alive_max_count(1);
    server_.Get(".*", [this](const auto& request, auto& response) { Pass(request, response); });
    server_.bind_to_port("127.0.0.1", port_);
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
  }
  ~FaultyProxy() {
    is_faulty = false;
    server_.stop();
  }

  std::string Url() const { return absl::StrCat("http://127.0.0.1:", port_); }
  bool HasInjectedEveryFault() const {
    return std::ranges::all_of(injected_, [](const auto& count) { return count > 0; });
  }

  std::atomic<bool> is_faulty = false;

 private:
  int Roll(int sides) {
    const std::lock_guard lock(mutex_);
    return std::uniform_int_distribution(0, sides - 1)(random_);
  }

  // Only the kinds that the test changes are worth spoiling.
  Fault NextFault(const httplib::Request& request) {
    const bool is_churned = request.path.ends_with("/pods") || request.path.ends_with("/nodes");
    if (!is_faulty || !is_churned || Roll(3) == 0) return kNone;
    const std::lock_guard lock(mutex_);
    if (deck_.empty()) {
      deck_ = {kBusy, kBroken, kExpired, kCutOff, kSilent};
      std::ranges::shuffle(deck_, random_);
    }
    const Fault fault = deck_.back();
    deck_.pop_back();
    ++injected_.at(fault);
    return fault;
  }

  void Pass(const httplib::Request& request, httplib::Response& response) {
    const Fault fault = NextFault(request);
    if (fault <= kExpired) {
      response.status = std::array{429, 500, 410}.at(fault);
      if (fault == kBusy) response.set_header("Retry-After", "1");
      return;
    }
    response.set_chunked_content_provider(
        "application/vnd.kubernetes.protobuf",
        [this, fault, target = request.target, accept = request.get_header_value("Accept")](
            size_t /*offset*/, httplib::DataSink& sink) {
          return Stream(target, accept, fault, sink);
        });
  }

  bool Stream(const std::string& target, const std::string& accept, Fault fault,
              httplib::DataSink& sink) {
    httplib::SSLClient client("127.0.0.1", target_.port());
    client.set_ca_cert_path(target_.certificates().Path("ca.crt"));
    client.set_bearer_token_auth("admin-token");
    client.set_url_encode(false);
    const httplib::Result reply = client.Get(
        target, {{"Accept", accept}},
        [](const httplib::Response& head) { return head.status == 200; },
        [&](const char* data, size_t size) {
          if (fault == kNone) return sink.write(data, size);
          sink.write(data, 1 + Roll(static_cast<int>(size)) / 2);
          return false;
        });
    while (fault == kSilent && sink.is_writable() && server_.is_running())
      absl::SleepFor(absl::Milliseconds(50));
    // Half of the replies that are cut off end as if all were well.
    if (!reply && (fault != kCutOff || Roll(2) == 0)) return false;
    sink.done();
    return true;
  }

  ControlPlane& target_;
  const int port_ = FreePort();
  std::mutex mutex_;
  std::mt19937 random_;
  std::vector<Fault> deck_;
  std::array<std::atomic<int>, kNone> injected_{};
  httplib::Server server_;
  std::jthread thread_;
};

}  // namespace plimsoll::test
