// On gRPC's C API, since its C++ file watcher serves a certificate with the wrong key while the two
// are being replaced.

#include "server/rpc/tls_credentials.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include <mutex>
#include <utility>

#include "estimator_core/base/errors.h"
#include "support/grpc_unstable.h"
#include "support/reloading_tls.h"

namespace plimsoll::server {
namespace {

class Handshakes {
 public:
  Handshakes(std::shared_ptr<ReloadingTls> tls, std::set<std::string> client_names)
      : tls_(std::move(tls)), client_names_(std::move(client_names)) {}

  // They own this from here on.
  grpc_server_credentials* NewCredentials(bool checks_clients) {
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            checks_clients ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                           : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE,
            &Fetch, this));
    const auto destroy = [](void* self) { delete static_cast<Handshakes*>(self); };
    grpc_server_credentials_set_auth_metadata_processor(
        credentials, {client_names_.empty() ? nullptr : &Authorize, destroy, this});
    return credentials;
  }

 private:
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* state, grpc_ssl_server_certificate_config** config) {
    Handshakes& self = *static_cast<Handshakes*>(state);
    const std::lock_guard lock(self.mutex_);
    const std::shared_ptr<const TlsMaterial> material = self.tls_->Current();
    if (std::exchange(self.given_, material) == material)
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair = {material->key.c_str(), material->certificate.c_str()};
    // gRPC wants roots even where it asks clients for no certificate.
    const std::string& roots = material->ca.empty() ? material->certificate : material->ca;
    *config = grpc_ssl_server_certificate_config_create(roots.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  static void Authorize(void* state, grpc_auth_context* context, const grpc_metadata* /*metadata*/,
                        size_t /*count*/, grpc_process_auth_metadata_done_cb done, void* call) {
    const bool is_allowed = static_cast<Handshakes*>(state)->Allows(*context);
    done(call, nullptr, 0, nullptr, 0, is_allowed ? GRPC_STATUS_OK : GRPC_STATUS_PERMISSION_DENIED,
         is_allowed ? nullptr : "the client's certificate has none of --grpc-allowed-client-names");
  }

  bool Allows(const grpc_auth_context& context) const {
    for (const char* kind : {GRPC_X509_CN_PROPERTY_NAME, GRPC_X509_SAN_PROPERTY_NAME}) {
      grpc_auth_property_iterator names = grpc_auth_context_find_properties_by_name(&context, kind);
      while (const grpc_auth_property* name = grpc_auth_property_iterator_next(&names)) {
        if (client_names_.contains({name->value, name->value_length})) return true;
      }
    }
    return false;
  }

  const std::shared_ptr<ReloadingTls> tls_;
  const std::set<std::string> client_names_;
  std::mutex mutex_;
  std::shared_ptr<const TlsMaterial> given_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> ReloadingCredentials(
    const TlsFiles& files, std::set<std::string> client_names) {
  PLIMSOLL_ASSIGN_OR_RETURN(auto tls, ReloadingTls::Open(files));
  auto* handshakes = new Handshakes(std::move(tls), std::move(client_names));
  return internal::WrapCredentials(handshakes->NewCredentials(!files.ca.empty()));
}

}  // namespace plimsoll::server
