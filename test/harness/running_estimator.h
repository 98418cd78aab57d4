#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/library/estimator_client.h"
#include "test/harness/files.h"
#include "test/harness/process.h"

namespace plimsoll::test {

// A new CA with a server and a client certificate.
class Certificates {
 public:
  // The server is also known as localhost and 127.0.0.1.
  explicit Certificates(const Arguments& server_names);
  Certificates() : Certificates(Arguments()) {}

  std::string Path(const std::string& name) const { return dir_.Path(name); }
  Arguments ServerFlags() const;
  Arguments ClientFlags() const;
  client::ClientOptions Client() const;

 private:
  TempDir dir_;
};

struct HttpReply {
  // 0 if there was no answer.
  int status = 0;
  std::string body;
};
HttpReply HttpGet(int port, const std::string& path);
// The value of a series, given with its labels, in a page of metrics. NaN if it is not there.
double MetricIn(const std::string& page, const std::string& series);

// plimsoll-estimator for the cluster "member1", on loopback. Its log is shown if the test fails.
class RunningEstimator {
 public:
  // Returns once it listens. `client` is for the calls below.
  explicit RunningEstimator(const Arguments& flags, const client::ClientOptions& client = {});
  ~RunningEstimator();

  Process& process() { return process_; }
  const Process& process() const { return process_; }
  int port() const { return grpc_port_; }
  int http_port() const { return http_port_; }
  std::string address() const { return "127.0.0.1:" + std::to_string(grpc_port_); }
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  HttpReply Get(const std::string& path) const { return HttpGet(http_port_, path); }
  bool BecomesReady() const;
  bool Logs(const std::string& words) const;

  // Sends one message to the RPC at `path`, and returns the one that comes back.
  absl::StatusOr<std::string> Exchange(const std::string& path, const std::string& request) const;
  // Sends bytes to one of Karmada's RPCs, and returns the count in its reply.
  absl::StatusOr<int> Call(const std::string& method, const std::string& request) const;
  // MaxAvailableReplicas.
  absl::StatusOr<int> Replicas(const std::string& cpu, const std::string& name_space = "",
                               const std::string& cluster = "member1") const;
  absl::StatusOr<int> Unschedulable(const std::string& api_version, const std::string& kind,
                                    const std::string& name,
                                    absl::Duration threshold = absl::ZeroDuration()) const;

  // Later calls use a new connection with these options, to `listener` if that is not empty.
  void CallAs(const client::ClientOptions& client, const std::string& listener = "");

 private:
  int grpc_port_ = FreePort();
  int http_port_ = FreePort();
  Process process_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace plimsoll::test
