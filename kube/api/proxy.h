// Which proxy client-go would take from the environment, since kubeconfigs are written for it.
// libcurl's own rules differ: it heeds ALL_PROXY, prefers names in lower case, and knows no ports.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace plimsoll::kube {

struct Destination {
  std::string scheme;
  // An IPv6 address may have its brackets.
  std::string host;
  std::string port;

  bool IsLoopback() const;
};

// Empty for a direct connection.
std::string ProxyFromEnvironment(const Destination& server);

// Whether an entry of a NO_PROXY list stands for the server.
bool IsExempt(const Destination& server, absl::string_view no_proxy);

}  // namespace plimsoll::kube
