#include "kube/api/credential_source.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "absl/time/clock.h"
#include "estimator_core/base/errors.h"
#include "support/reloading_tls.h"

namespace plimsoll::kube {

// All that the thread uses, since it may outlive the source.
struct CredentialSource::Fetcher {
  explicit Fetcher(Connection to) : connection(std::move(to)) {}

  bool HasTlsFiles() const {
    return !connection.cluster.certificate_authority().empty() ||
           !connection.user.client_certificate().empty() || !connection.user.client_key().empty();
  }
  bool MayBlock() const {
    return HasTlsFiles() || !connection.user.token_file().empty() || connection.user.has_exec();
  }

  // `earlier` are kept, but for what comes from TLS files, unless they are null.
  absl::StatusOr<Credentials> Fetch(const Credentials* earlier, const std::stop_token& stop) {
    PLIMSOLL_ASSIGN_OR_RETURN(Credentials credentials, earlier != nullptr
                                                           ? absl::StatusOr<Credentials>(*earlier)
                                                           : FetchCredentials(connection, stop));
    const auto latest = [](std::shared_ptr<ReloadingTls>& open, const TlsFiles& files) {
      if (!open) open = ReloadingTls::Open(files).value_or(nullptr);
      return open ? open->Current() : nullptr;
    };
    if (const std::string& path = connection.cluster.certificate_authority(); !path.empty()) {
      if (const auto material = latest(ca_file, {.ca = path})) credentials.ca = material->ca;
    }
    const k8s::Kubeconfig::User& user = connection.user;
    if (user.client_certificate().empty() || user.client_key().empty()) return credentials;
    if (const auto material =
            latest(certificate_files, {user.client_certificate(), user.client_key()})) {
      credentials.certificate = material->certificate;
      credentials.key = material->key;
    }
    return credentials;
  }

  const Connection connection;
  std::shared_ptr<ReloadingTls> ca_file;
  std::shared_ptr<ReloadingTls> certificate_files;

  std::mutex mutex;
  std::condition_variable ended;
  bool is_running = false;
  bool is_abandoned = false;
};

CredentialSource::CredentialSource(EventLoop& loop, const Connection& connection)
    : tasks_(loop), fetcher_(std::make_shared<Fetcher>(connection)) {}

CredentialSource::~CredentialSource() {
  // Long enough for the thread to kill a plugin.
  constexpr std::chrono::milliseconds kPatience(200);
  thread_.request_stop();
  std::unique_lock lock(fetcher_->mutex);
  fetcher_->is_abandoned = true;
  if (!fetcher_->ended.wait_for(lock, kPatience, [&] { return !fetcher_->is_running; }))
    thread_.detach();
}

void CredentialSource::Get(std::function<void(const Fetched&)> use) {
  const absl::Time now = absl::Now();
  if (current_ && now >= current_->expiry) current_.reset();
  if (current_ && now < current_until_) {
    use(current_);
    return;
  }
  waiting_.push_back(std::move(use));
  if (waiting_.size() > 1) return;
  if (!fetcher_->MayBlock()) {
    Resume(fetcher_->Fetch(nullptr, {}));
    return;
  }
  // The last thread has nothing left to do but end.
  thread_ = {};
  fetcher_->is_running = true;
  thread_ =
      std::jthread([this, fetcher = fetcher_, earlier = current_](const std::stop_token& stop) {
        const absl::StatusOr<Credentials> fetched = fetcher->Fetch(earlier.get(), stop);
        const std::lock_guard lock(fetcher->mutex);
        if (!fetcher->is_abandoned) tasks_.Soon([this, fetched] { Resume(fetched); });
        fetcher->is_running = false;
        fetcher->ended.notify_all();
      });
}

void CredentialSource::Resume(const absl::StatusOr<Credentials>& fetched) {
  if (fetched.ok()) current_ = std::make_shared<const Credentials>(*fetched);
  const Fetched result = fetched.ok() ? Fetched(current_) : Fetched(fetched.status());
  current_until_ =
      fetcher_->HasTlsFiles() ? absl::Now() + absl::Seconds(1) : absl::InfiniteFuture();
  for (const auto& use : std::exchange(waiting_, {})) use(result);
}

void CredentialSource::Refuse(const Credentials& used) {
  if (current_ && current_->authorization == used.authorization &&
      current_->certificate == used.certificate) {
    current_.reset();
  }
}

}  // namespace plimsoll::kube
