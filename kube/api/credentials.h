#pragma once

#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "kube/api/kubeconfig.h"

namespace plimsoll::kube {

// Never to be logged.
struct Credentials {
  // The Authorization header's value, or empty.
  std::string authorization;
  // PEM, or both empty.
  std::string certificate;
  std::string key;
  // If not empty, it takes the place of the connection's CA.
  std::string ca;
  // When to fetch them again.
  absl::Time expiry = absl::InfiniteFuture();
};

// Reads the user's files, which count as fresh for a minute. Runs no exec plugin.
absl::StatusOr<Credentials> ReadCredentials(const k8s::Kubeconfig::User& user);

// The same, or the exec plugin's if the user has no others. May block for long.
absl::StatusOr<Credentials> FetchCredentials(const Connection& connection,
                                             const std::stop_token& stop);

// Fails for a token that could not be a header's value.
absl::StatusOr<std::string> BearerAuthorization(absl::string_view token);

}  // namespace plimsoll::kube
