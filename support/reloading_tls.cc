#include "support/reloading_tls.h"

#include <utility>

#include "estimator_core/base/errors.h"
#include "support/log.h"

namespace plimsoll {
namespace {

std::mutex open_mutex;

std::map<TlsFiles, std::weak_ptr<ReloadingTls>>& OpenTlsFiles() {
  static auto& open = *new std::map<TlsFiles, std::weak_ptr<ReloadingTls>>();
  return open;
}

}  // namespace

absl::StatusOr<std::shared_ptr<ReloadingTls>> ReloadingTls::Open(const TlsFiles& files) {
  const std::lock_guard lock(open_mutex);
  std::erase_if(OpenTlsFiles(), [](const auto& each) { return each.second.expired(); });
  std::weak_ptr<ReloadingTls>& entry = OpenTlsFiles()[files];
  if (std::shared_ptr<ReloadingTls> shared = entry.lock()) return shared;
  PLIMSOLL_ASSIGN_OR_RETURN(TlsMaterial material, LoadTlsFiles(files));
  std::shared_ptr<ReloadingTls> opened(new ReloadingTls(files, std::move(material)));
  entry = opened;
  return opened;
}

std::map<std::string, absl::Time> ReloadingTls::Expiries() {
  std::map<std::string, absl::Time> expiries;
  const std::lock_guard lock(open_mutex);
  for (const auto& [files, entry] : OpenTlsFiles()) {
    if (const auto open = entry.lock(); open && !files.certificate.empty())
      expiries[files.certificate] = open->Current()->expiry;
  }
  return expiries;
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
