#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "kube/api/api_reply.h"
#include "kube/api/api_request.h"
#include "proto/k8s/meta.pb.h"

namespace plimsoll::kube {

// One resource as a ListWatch follows it: its address, its encoding, and where its objects go.
class Collection {
 public:
  struct Event {
    absl::string_view type;
    absl::string_view resource_version;
    // The Status of an ERROR event.
    absl::string_view failure;
    // Stores or erases the event's object.
    absl::FunctionRef<absl::Status(bool is_gone)> apply;
  };
  using EventVisitor = absl::FunctionRef<absl::Status(const Event&)>;

  virtual ~Collection() = default;

  // The path, selectors and encoding. Forgets what is left of the last reply.
  virtual ApiRequest NewRequest(bool is_watch) = 0;
  virtual bool MayBeHuge() const { return false; }

  // Drops the pages of an unfinished list.
  virtual void StartList() = 0;
  virtual absl::Status ReadPage(absl::string_view chunk) = 0;
  // DATA_LOSS if the reply was cut short.
  virtual absl::StatusOr<k8s::List::Meta> FinishPage() = 0;
  // The pages take the place of all earlier objects.
  virtual void FinishList() = 0;
  // The server refuses to list it. False if its reader cannot do without it.
  virtual bool TryToHide() { return false; }

  // Visits each event that `chunk` completes.
  virtual absl::Status ReadEvents(absl::string_view chunk, EventVisitor visit) = 0;
};

}  // namespace plimsoll::kube
