#include "absl/strings/strip.h"
#include "client/autoscaler/providers/external_grpc.h"
#include "estimator_core/base/errors.h"
#include "kube/files/yaml_reader.h"
#include "support/flags/host_port.h"

namespace plimsoll::autoscaler {
namespace {

absl::Status ReadSetting(const std::string& key, const std::string& text, ExternalGrpcConfig& out) {
  TlsFiles& tls = out.client.tls;
  if (key == "address") {
    out.address = std::string(absl::StripPrefix(text, "dns:///"));
    return HostPort::Parse(out.address).status();
  }
  if (key == "grpc_timeout") {
    const bool is_good =
        absl::ParseDuration(text, &out.client.timeout) && out.client.timeout > absl::ZeroDuration();
    return is_good ? absl::OkStatus()
                   : absl::InvalidArgumentError(Quoted(text) + " is not a duration such as 5s");
  }
  for (const auto& [name, path] : {std::pair("cert", &tls.certificate), std::pair("key", &tls.key),
                                   std::pair("cacert", &tls.ca)}) {
    if (key != name) continue;
    *path = text;
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("is not one of address, cert, key, cacert and grpc_timeout");
}

}  // namespace

absl::StatusOr<ExternalGrpcConfig> LoadExternalGrpcConfig(const std::string& path) {
  ExternalGrpcConfig config;
  const auto read = [&](const kube::YamlNode& document, const kube::YamlNode* /*list*/) {
    for (const auto& [key, value] : document.fields) {
      if (value->type == kube::YamlNode::Type::kNull) continue;
      const absl::Status status =
          value->type == kube::YamlNode::Type::kScalar
              ? ReadSetting(std::string(key), std::string(value->text), config)
              : absl::InvalidArgumentError("needs one value");
      if (!status.ok())
        return kube::ErrorAtLine(value->key_line, WithContext(Quoted(key), status).message());
    }
    return document.RequireDistinctKeys();
  };
  PLIMSOLL_RETURN_IF_ERROR(kube::ReadYamlFile(path, read));
  if (config.address.empty()) return absl::InvalidArgumentError(path + ": address: is missing");
  TlsFiles& tls = config.client.tls;
  if (tls.certificate.empty() != tls.key.empty())
    return absl::InvalidArgumentError(path + ": cert and key: give both or neither");
  // As in Cluster Autoscaler, only a client certificate turns TLS on.
  if (tls.certificate.empty()) tls = {};
  PLIMSOLL_RETURN_IF_ERROR(WithContext(path, LoadTlsFiles(tls).status()));
  return config;
}

}  // namespace plimsoll::autoscaler
