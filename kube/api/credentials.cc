#include "kube/api/credentials.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "estimator_core/base/errors.h"
#include "kube/api/exec_plugin.h"
#include "support/read_file.h"

namespace plimsoll::kube {

absl::StatusOr<Credentials> ReadCredentials(const k8s::Kubeconfig::User& user) {
  Credentials credentials{.certificate = user.client_certificate_data(),
                          .key = user.client_key_data()};
  std::string token = user.token();
  for (const auto& [field, path, contents] :
       {std::tuple("token file", &user.token_file(), &token),
        std::tuple("client-certificate", &user.client_certificate(), &credentials.certificate),
        std::tuple("client-key", &user.client_key(), &credentials.key)}) {
    if (path->empty()) continue;
    // Not the path: by a slip, such as client-key for client-key-data, it may be the secret itself.
    PLIMSOLL_ASSIGN_OR_RETURN(*contents, ReadSmallFile(*path, absl::StrCat("the user's ", field)));
    credentials.expiry = absl::Now() + absl::Minutes(1);
  }
  if (!token.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(credentials.authorization, BearerAuthorization(token));
  } else if (!user.username().empty()) {
    credentials.authorization =
        "Basic " + absl::Base64Escape(absl::StrCat(user.username(), ":", user.password()));
  }
  return credentials;
}

absl::StatusOr<Credentials> FetchCredentials(const Connection& connection,
                                             const std::stop_token& stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(Credentials own, ReadCredentials(connection.user));
  if (!connection.user.has_exec() || !own.authorization.empty() || !own.certificate.empty()) {
    return own;
  }
  return RunExecPlugin(connection, stop);
}

absl::StatusOr<std::string> BearerAuthorization(absl::string_view token) {
  token = absl::StripAsciiWhitespace(token);
  if (!std::ranges::all_of(token, [](char c) { return absl::ascii_isprint(c); })) {
    return absl::InvalidArgumentError("the bearer token is not one line of ASCII text");
  }
  return absl::StrCat("Bearer ", token);
}

}  // namespace plimsoll::kube
