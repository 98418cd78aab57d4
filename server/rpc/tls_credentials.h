#pragma once

#include <memory>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "support/tls_files.h"

namespace grpc {
class ServerCredentials;
}  // namespace grpc

namespace plimsoll::server {

// Each handshake gets the latest usable contents of `files`. With a CA, a client needs a
// certificate of that; and unless `client_names` is empty, one whose common name or one of whose
// alternative names is among them.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ReloadingCredentials(
    const TlsFiles& files, std::set<std::string> client_names = {});

}  // namespace plimsoll::server
