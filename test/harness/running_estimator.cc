#include "test/harness/running_estimator.h"

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <gtest/gtest.h>
#include <httplib.h>

#include <cmath>
#include <stdexcept>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "server/handlers/karmada_request.h"

namespace plimsoll::test {

Certificates::Certificates(const Arguments& server_names) {
  const Finished made =
      RunToEnd(Arguments{SourcePath("certs/make-dev-certs"), dir_.Path("")} + server_names);
  if (made.exit_code != 0) throw std::runtime_error(made.errors);
}

Arguments Certificates::ServerFlags() const {
  return {"--grpc-auth-cert-file=" + Path("server.crt"),
          "--grpc-auth-key-file=" + Path("server.key"), "--grpc-client-ca-file=" + Path("ca.crt")};
}

Arguments Certificates::ClientFlags() const {
  return {"--scheduler-estimator-cert-file=" + Path("client.crt"),
          "--scheduler-estimator-key-file=" + Path("client.key"),
          "--scheduler-estimator-ca-file=" + Path("ca.crt")};
}

client::ClientOptions Certificates::Client() const {
  return {.tls = {Path("client.crt"), Path("client.key"), Path("ca.crt")}};
}

HttpReply HttpGet(int port, const std::string& path) {
  const httplib::Result reply = httplib::Client("127.0.0.1", port).Get(path);
  return reply ? HttpReply{reply->status, reply->body} : HttpReply{};
}

double MetricIn(const std::string& page, const std::string& series) {
  const size_t line = page.find("\n" + series + " ");
  return line == std::string::npos ? std::nan("")
                                   : std::stod(page.substr(line + series.size() + 2));
}

RunningEstimator::RunningEstimator(const Arguments& flags, const client::ClientOptions& client)
    : process_(Arguments{ProgramPath("plimsoll-estimator"), "--cluster-name=member1",
                         "--grpc-bind-address=127.0.0.1",
                         absl::StrCat("--server-port=", grpc_port_),
                         absl::StrCat("--metrics-bind-address=127.0.0.1:", http_port_),
                         absl::StrCat("--health-probe-bind-address=127.0.0.1:", http_port_)} +
               flags) {
  if (!Logs("serving metrics")) throw std::runtime_error("did not start: " + process_.Errors());
  CallAs(client);
}

RunningEstimator::~RunningEstimator() {
  if (testing::Test::HasFailure()) std::cerr << "The estimator's log:\n" << process_.Errors();
}

void RunningEstimator::CallAs(const client::ClientOptions& client, const std::string& listener) {
  channel_ =
      client::Channel::Open(listener.empty() ? address() : listener, client).value()->Current();
}

bool RunningEstimator::BecomesReady() const {
  return Eventually([this] { return Get("/readyz").status == 200; });
}

bool RunningEstimator::Logs(const std::string& words) const {
  return Eventually([&] { return absl::StrContains(process_.Errors(), words); });
}

absl::StatusOr<std::string> RunningEstimator::Exchange(const std::string& path,
                                                       const std::string& request) const {
  const grpc::Slice request_slice(request);
  const grpc::ByteBuffer request_buffer(&request_slice, 1);
  grpc::ClientContext context;
  context.AddMetadata("object", "kind=Deployment, name=default/web");
  grpc::CompletionQueue queue;
  const auto call =
      grpc::GenericStub(channel_).PrepareUnaryCall(&context, path, request_buffer, &queue);
  call->StartCall();
  grpc::ByteBuffer reply;
  grpc::Status status;
  call->Finish(&reply, &status, nullptr);
  void* tag = nullptr;
  bool done = false;
  queue.Next(&tag, &done);
  grpc::Slice bytes;
  if (status.ok()) status = reply.DumpToSingleSlice(&bytes);
  if (status.ok()) return std::string(bytes.begin(), bytes.end());
  return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
}

absl::StatusOr<int> RunningEstimator::Call(const std::string& method,
                                           const std::string& request) const {
  PLIMSOLL_ASSIGN_OR_RETURN(
      const std::string bytes,
      Exchange("/github.com.karmada_io.karmada.pkg.estimator.service.Estimator/" + method,
               request));
  // All three replies are one int32 in field 1.
  karmada::MaxAvailableReplicasResponse reply;
  if (!reply.ParseFromString(bytes)) return absl::DataLossError("not a reply");
  return reply.maxreplicas();
}

absl::StatusOr<int> RunningEstimator::Replicas(const std::string& cpu,
                                               const std::string& name_space,
                                               const std::string& cluster) const {
  karmada::MaxAvailableReplicasRequest request;
  request.set_cluster(cluster);
  request.mutable_replicarequirements()->set_namespace_(name_space);
  (*request.mutable_replicarequirements()->mutable_resourcerequest())["cpu"].set_string(cpu);
  return Call("MaxAvailableReplicas", request.SerializeAsString());
}

absl::StatusOr<int> RunningEstimator::Unschedulable(const std::string& api_version,
                                                    const std::string& kind,
                                                    const std::string& name,
                                                    absl::Duration threshold) const {
  karmada::UnschedulableReplicasRequest request;
  request.set_cluster("member1");
  request.mutable_resource()->set_apiversion(api_version);
  request.mutable_resource()->set_kind(kind);
  request.mutable_resource()->set_namespace_("default");
  request.mutable_resource()->set_name(name);
  request.set_unschedulablethreshold(absl::ToInt64Nanoseconds(threshold));
  return Call("GetUnschedulableReplicas", request.SerializeAsString());
}

}  // namespace plimsoll::test
