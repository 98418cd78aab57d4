#include "client/library/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "support/flags/host_port.h"
#include "support/grpc_unstable.h"
#include "support/reloading_tls.h"

namespace plimsoll::client {
namespace {

std::shared_ptr<grpc::ChannelCredentials> CredentialsFor(const ClientOptions& options,
                                                         const TlsMaterial& material) {
  if (!options.UsesTls()) return grpc::InsecureChannelCredentials();
  if (options.skip_server_verification) return internal::UnverifiedTls(material);
  return grpc::SslCredentials({.pem_root_certs = material.ca,
                               .pem_private_key = material.key,
                               .pem_cert_chain = material.certificate});
}

absl::StatusOr<HostPort> WithPort(const std::string& address, int default_port) {
  const bool lacks_port =
      !absl::StrContains(address, ':') || IsIpAddress(address) || absl::EndsWith(address, "]");
  return HostPort::Parse(lacks_port ? absl::StrCat(address, ":", default_port) : address);
}

}  // namespace

absl::StatusOr<std::shared_ptr<Channel>> Channel::Open(const std::string& address,
                                                       const ClientOptions& options) {
  Problems problems;
  options.Validate(problems);
  if (!problems.empty()) return absl::InvalidArgumentError(absl::StrJoin(problems, "; "));
  PLIMSOLL_ASSIGN_OR_RETURN(HostPort target, WithPort(address, options.port));
  if (target.host.empty()) target.host = "localhost";
  PLIMSOLL_ASSIGN_OR_RETURN(auto tls, ReloadingTls::Open(options.tls));
  return std::shared_ptr<Channel>(
      new Channel("dns:///" + target.ToString(), options, std::move(tls)));
}

Channel::Channel(std::string target, ClientOptions options, std::shared_ptr<ReloadingTls> tls)
    : target_(std::move(target)), options_(std::move(options)), tls_(std::move(tls)) {}

std::shared_ptr<grpc::Channel> Channel::Current() {
  const std::lock_guard lock(mutex_);
  if (std::shared_ptr<const TlsMaterial> material = tls_->Current(); material != material_) {
    material_ = std::move(material);
    grpc::ChannelArguments arguments;
    // A few thousand autoscalers' explanations pass gRPC's default of 4 MiB.
    arguments.SetMaxReceiveMessageSize(64 << 20);
    // By default a server that was down for a while is left alone for up to two minutes.
    arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 3000);
    channel_ = grpc::CreateCustomChannel(target_, CredentialsFor(options_, *material_), arguments);
  }
  return channel_;
}

}  // namespace plimsoll::client
