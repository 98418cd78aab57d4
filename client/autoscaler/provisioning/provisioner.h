#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "client/autoscaler/options/options.h"
#include "client/autoscaler/provisioning/bell.h"
#include "client/autoscaler/provisioning/ledger.h"
#include "client/autoscaler/provisioning/request_watch.h"
#include "client/library/estimator_client.h"

namespace plimsoll::autoscaler {

// Answers ProvisioningRequests for one term as leader, on threads of its own. It works in passes: a
// pass asks the estimator about all requests at once, and writes what has changed. One starts
// whenever a request or the cluster changes. Its methods are for any thread.
class Provisioner {
 public:
  // All must outlive it.
  struct Parts {
    const Options& options;
    const kube::Connection& connection;
    client::Estimator& estimator;
    Metrics& metrics;
    const std::function<bool()>& leads;
  };
  // A request of the atomic class for which the nodes that exist are not enough.
  struct Shortage {
    std::string uid;
    // With only the pods that are not bound.
    v1::ProvisioningRequest request;
    bool has_consumers = false;
  };
  struct Outlook {
    v1::Holds holds;
    // The granted ones, and then some of the others, the oldest first.
    std::vector<Shortage> shortages;
    // The holds that are not among those.
    v1::Holds other_holds;
  };

  explicit Provisioner(const Parts& parts);

  // UNAVAILABLE until the holds are known. It waits for a pass that is deciding.
  absl::StatusOr<Outlook> Look();
  // How the last pass went.
  absl::Status Health();
  // Whether a shortage has come for which no order has been tried.
  bool HasNewShortage() const { return has_new_shortage_; }
  // All the nodes that it lacks are on their way.
  void NoteOrdered(const Shortage& shortage, const std::string& message);
  void NoteNotOrdered(const Shortage& shortage, const std::string& why);

 private:
  // No change means a deletion.
  struct Write {
    RequestPointer request;
    std::optional<StatusChange> change;
  };
  struct Pass {
    absl::Time now;
    std::vector<Write> writes;
    v1::ProvisionRequest question;
    // For each of the question's requests.
    std::vector<Ledger::Entry*> asked;
  };

  void Run(const std::stop_token& stop);
  void AwaitChanges(const std::stop_token& stop);

  // These need the mutex.
  absl::Status Decide(Pass& pass);
  absl::Status AddToQuestion(Ledger::Entry& entry, Pass& pass);
  void Heed(Ledger::Entry& entry, const v1::ProvisioningRequest& asked,
            const v1::ProvisionResponse::Verdict& verdict, Pass& pass);
  void Refuse(const Ledger::Entry& entry, const v1::ProvisionResponse::Verdict& verdict,
              Pass& pass) const;
  void Count(const std::vector<Ledger::Entry*>& entries) const;

  void CarryOut(const Write& write, absl::Time now);

  const Parts parts_;
  const Options& options_;
  kube::JsonClient api_;
  Bell news_;
  // The estimator's version of the cluster at the last pass, or 0 if no request depends on it.
  std::atomic<uint64_t> version_ = 0;
  Bell has_version_;
  std::atomic<bool> has_new_shortage_ = false;

  std::mutex mutex_;
  Reporter reporter_;
  Ledger ledger_;
  std::optional<Outlook> outlook_;
  absl::Status health_ = absl::UnavailableError("no request has been looked at yet");

  RequestWatch watch_;
  std::jthread awaiter_;
  std::jthread thread_;
};

}  // namespace plimsoll::autoscaler
