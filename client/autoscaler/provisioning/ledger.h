#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/autoscaler/provisioning/request.h"
#include "proto/plimsoll/v1/provisioning.pb.h"

namespace plimsoll::autoscaler {

// What a leader knows of each request beyond what its watch shows. A new leader can do without it.
class Ledger {
 public:
  struct Entry {
    // The watch's, or the result of a write that the watch has yet to show.
    RequestPointer request;
    // A grant that is decided, and may or may not have been written. It holds room for as long as
    // the request has the version that it was decided for, since only then can the write succeed.
    std::optional<StatusChange> promise;
    // Its pods, unless its templates have not been read.
    std::optional<v1::ProvisioningRequest> question;
    // By pod set of that question, once it is granted: its pods that were not bound at the last
    // pass.
    std::vector<int32_t> unbound;
    // When its status was last written.
    absl::Time written_at = absl::InfinitePast();

    // For the atomic class: why the last try at an order came to nothing, and when that was.
    std::string order_problem;
    absl::Time order_tried_at = absl::InfinitePast();

    bool IsGranted() const { return request->granted_at || promise; }

    void NoteWritten(RequestPointer result, absl::Time now);
    // Takes the pods that were bound and have ended out of the question, so that the hold does not
    // grow back. True if there were any, and the verdict is then out of date.
    bool DropEndedPods(const v1::ProvisionResponse::Verdict& verdict);

   private:
    friend class Ledger;

    // Those that its own writes have replaced.
    std::set<std::string> old_versions_;
    // It orders the requests that were made in the same second.
    uint64_t first_version_ = 0;
  };

  // Takes in what the watch shows. Returns all entries, the granted ones first, and the oldest
  // first among equals. They last until the next call.
  std::vector<Entry*> Update(const std::vector<RequestPointer>& watched);
  // Null if there is none.
  Entry* Find(const std::string& uid);

 private:
  std::map<std::string, Entry> by_uid_;
};

}  // namespace plimsoll::autoscaler
