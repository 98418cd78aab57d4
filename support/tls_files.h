#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace plimsoll {

// Paths of PEM files. An empty path means none.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string ca;

  auto operator<=>(const TlsFiles&) const = default;
};

// The contents of those files.
struct TlsMaterial {
  std::string certificate;
  std::string key;
  std::string ca;
  // Of the first certificate in the chain.
  absl::Time expiry = absl::InfiniteFuture();

  bool operator==(const TlsMaterial&) const = default;
};

// Reads the files and checks that they parse and that the key is the certificate's, since gRPC
// would only fail each handshake. Requires: both or neither of the certificate and the key.
absl::StatusOr<TlsMaterial> LoadTlsFiles(const TlsFiles& files);

}  // namespace plimsoll
