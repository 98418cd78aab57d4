#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "support/tls_files.h"

namespace plimsoll {

// The latest usable contents of TLS files. For any number of threads.
class ReloadingTls {
 public:
  // Fails as LoadTlsFiles does. All who have the same files open share one.
  static absl::StatusOr<std::shared_ptr<ReloadingTls>> Open(const TlsFiles& files);
  // When each certificate that is open expires, by its path.
  static std::map<std::string, absl::Time> Expiries();

  // Reads the files again if that was last done over a second ago. The pointer changes only with
  // the contents, and not to contents that are half written or do not match.
  std::shared_ptr<const TlsMaterial> Current();

 private:
  using Clock = std::chrono::steady_clock;

  ReloadingTls(TlsFiles files, TlsMaterial material);

  const TlsFiles files_;
  std::mutex mutex_;
  std::shared_ptr<const TlsMaterial> material_;
  Clock::time_point read_at_ = Clock::now();
  bool is_reading_ = false;
  absl::Status last_problem_;
};

}  // namespace plimsoll
