#include "support/reloading_tls.h"

#include <utility>

#include "estimator_core/base/errors.h"
#include "support/log.h"

namespace plimsoll {

absl::StatusOr<std::shared_ptr<ReloadingTls>> ReloadingTls::Open(const TlsFiles& files) {
  PLIMSOLL_ASSIGN_OR_RETURN(TlsMaterial material, LoadTlsFiles(files));
  return std::shared_ptr<ReloadingTls>(new ReloadingTls(files, std::move(material)));
}

ReloadingTls::ReloadingTls(TlsFiles files, TlsMaterial material)
    : files_(std::move(files)),
      material_(std::make_shared<const TlsMaterial>(std::move(material))) {}

std::shared_ptr<const TlsMaterial> ReloadingTls::Current() {
  const std::lock_guard lock(mutex_);
  if (Clock::now() < read_at_ + std::chrono::seconds(1)) return material_;
  read_at_ = Clock::now();
  absl::StatusOr<TlsMaterial> read = LoadTlsFiles(files_);
  if (std::exchange(last_problem_, read.status()) != read.status() && !read.ok())
    Log(Severity::kWarning, "keeping the earlier TLS files", {{"err", read.status().message()}});
  if (read.ok() && *read != *material_) {
    material_ = std::make_shared<const TlsMaterial>(*std::move(read));
    Log(Severity::kInfo, "reloaded TLS files",
        {{"certificate", files_.certificate}, {"ca", files_.ca}});
  }
  return material_;
}

}  // namespace plimsoll
