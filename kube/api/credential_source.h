#pragma once

#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "kube/api/credentials.h"
#include "kube/api/event_loop.h"
#include "kube/api/kubeconfig.h"

namespace plimsoll::kube {

// One connection's credentials and CA, kept current. Files are read and plugins are run on a thread
// of its own, since a hung mount or plugin must hold up no other cluster. For the loop's thread
// only.
class CredentialSource {
 public:
  using Fetched = absl::StatusOr<std::shared_ptr<const Credentials>>;

  CredentialSource(EventLoop& loop, const Connection& connection);
  // It does not wait for a read that hangs.
  ~CredentialSource();

  // Calls `use` once, maybe before it returns.
  void Get(std::function<void(const Fetched&)> use);
  // The server has refused these, so they are fetched anew unless that has been done since.
  void Refuse(const Credentials& used);

 private:
  struct Fetcher;

  void Resume(const absl::StatusOr<Credentials>& fetched);

  TaskScope tasks_;
  const std::shared_ptr<Fetcher> fetcher_;
  std::shared_ptr<const Credentials> current_;
  // Until then, the TLS files are not looked at again.
  absl::Time current_until_;
  std::vector<std::function<void(const Fetched&)>> waiting_;
  std::jthread thread_;
};

}  // namespace plimsoll::kube
