#pragma once

#include <memory>
#include <random>
#include <string>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "kube/api/pacing.h"
#include "kube/watch/collection.h"

namespace plimsoll::kube {

enum class ListFrom : uint8_t {
  // The API server's cache, whose lag the watch makes up for.
  kCache,
  // The latest state, which is several times slower. Later lists may come from the cache.
  kStorage,
  // The same, and no list ever comes in one piece.
  kStorageInPages,
};

// Keeps a collection equal to the API server's. It has no socket and no clock: the caller runs
// Begin's request, passes the body to Receive, calls End, waits, and begins again.
class ListWatch {
 public:
  struct Outcome {
    absl::Duration wait;
    // Why the request failed. OK if it did not.
    absl::Status problem;
    // The request completed a list.
    bool listed = false;
    // The server will not list the collection for us, and its reader can do without it.
    bool hidden = false;
    // The request was a watch that ran to its end, so nothing has been missed.
    bool caught_up = false;
  };

  ListWatch(std::unique_ptr<Collection> collection, ListFrom source, unsigned seed);

  // Has the server end each watch within this time, which proves contact where nothing changes.
  void ProveContactEvery(absl::Duration interval);

  ApiRequest Begin();
  // The request under way is a watch, and the server has sent something good on it.
  bool has_had_event() const {
    const auto* watch = std::get_if<Watching>(&state_);
    return watch != nullptr && watch->had_event;
  }
  // False if the transfer should end.
  bool Receive(absl::string_view chunk);
  Outcome End(ApiResult result, absl::Duration lasted);

  // Whether the collection has changed since the last call.
  bool TakeChanged() { return std::exchange(changed_, false); }

 private:
  struct Listing {
    // Empty on the first page.
    std::string continue_token;
  };
  struct Watching {
    std::string resource_version;

    bool had_event = false;
  };

  absl::Status Apply(const Collection::Event& event, Watching& watch);
  void AskForPage(const Listing& listing, ApiRequest& request);
  absl::Status FinishPage();
  Outcome EndPage(ApiResult result);
  Outcome EndWatch(const Watching& watch, const ApiResult& result, absl::Duration lasted);
  Outcome Retry(const ApiResult& failure);

  std::unique_ptr<Collection> collection_;
  std::variant<Listing, Watching> state_;
  // The next list may come from the cache, at this version or later. Empty if it must not.
  std::string oldest_version_;
  // Asked for, or the server has no cache, so that a whole list would come from storage at once.
  bool always_pages_;
  // What made Receive end the transfer.
  ApiResult fault_;
  bool changed_ = false;
  int longest_watch_seconds_ = 360;
  bool owes_proof_soon_ = false;
  bool proves_contact_ = false;
  std::minstd_rand random_;
  Backoff backoff_;
};

}  // namespace plimsoll::kube
