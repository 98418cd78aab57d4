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

// No lock is held while a file is read, so that one on a hung mount holds up no user of another.
absl::StatusOr<std::shared_ptr<ReloadingTls>> ReloadingTls::Open(const TlsFiles& files) {
  std::unique_lock lock(open_mutex);
  std::erase_if(OpenTlsFiles(), [](const auto& each) { return each.second.expired(); });
  if (std::shared_ptr<ReloadingTls> shared = OpenTlsFiles()[files].lock()) return shared;
  lock.unlock();
  PLIMSOLL_ASSIGN_OR_RETURN(TlsMaterial material, LoadTlsFiles(files));
  lock.lock();
  std::weak_ptr<ReloadingTls>& entry = OpenTlsFiles()[files];
  std::shared_ptr<ReloadingTls> opened = entry.lock();
  if (!opened)
    entry = opened = std::shared_ptr<ReloadingTls>(new ReloadingTls(files, std::move(material)));
  return opened;
}

std::map<std::string, absl::Time> ReloadingTls::Expiries() {
  std::unique_lock lock(open_mutex);
  const auto all = OpenTlsFiles();
  lock.unlock();
  std::map<std::string, absl::Time> expiries;
  for (const auto& [files, entry] : all) {
    if (const auto open = entry.lock(); open && !files.certificate.empty())
      expiries[files.certificate] = open->Current()->expiry;
  }
  return expiries;
}

ReloadingTls::ReloadingTls(TlsFiles files, TlsMaterial material)
    : files_(std::move(files)),
      material_(std::make_shared<const TlsMaterial>(std::move(material))) {}

std::shared_ptr<const TlsMaterial> ReloadingTls::Current() {
  std::unique_lock lock(mutex_);
  if (is_reading_ || Clock::now() < read_at_ + std::chrono::seconds(1)) return material_;
  is_reading_ = true;
  lock.unlock();
  absl::StatusOr<TlsMaterial> read = LoadTlsFiles(files_);
  lock.lock();
  is_reading_ = false;
  read_at_ = Clock::now();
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
