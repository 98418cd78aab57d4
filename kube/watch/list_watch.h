#pragma once

#include <random>
#include <string>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "kube/api/api_reply.h"
#include "kube/api/api_request.h"
#include "kube/api/pacing.h"
#include "kube/watch/list_page.h"
#include "kube/watch/object_sink.h"
#include "kube/watch/watch_frames.h"

namespace plimsoll::kube {

// Narrows a namespaced kind to one object, whose names must be valid. Both are empty for all.
struct Scope {
  std::string name_space;
  std::string name;
};

struct ListOptions {
  Scope scope;
  // Reads storage, and not the API server's cache. That is several times slower, and needless where
  // a watch follows and makes up for the cache's lag.
  bool latest = false;
};

// Keeps one kind in a sink equal to the API server's. It has no socket and no clock: the
// caller runs Begin's request, passes the body to Receive, calls End, waits, and begins again.
class ListWatch {
 public:
  struct Outcome {
    absl::Duration wait;
    // Why the request failed. OK if it did not.
    absl::Status problem;
    // The request completed a list.
    bool listed = false;
    // The server will not list this kind for us, and the sink can do without it.
    bool hidden = false;
  };

  // `sink` must outlive this.
  ListWatch(Kind kind, ObjectSink& sink, unsigned seed, const ListOptions& options = {});

  Kind kind() const { return kind_; }

  ApiRequest Begin();
  // False if the transfer should end.
  bool Receive(absl::string_view chunk);
  Outcome End(ApiResult result, absl::Duration lasted);

  // Whether the sink has changed since the last call.
  bool TakeChanged() { return std::exchange(changed_, false); }

 private:
  struct Listing {
    // Empty on the first page.
    std::string continue_token;
    ListPage page;
  };
  struct Watching {
    std::string resource_version;
    WatchFrames frames;
    bool had_event = false;
  };

  absl::Status ApplyEvent(absl::string_view frame, Watching& watch);
  void AskForPage(const Listing& listing, ApiRequest& request);
  absl::Status FinishPage(const Listing& listing);
  Outcome EndPage(const Listing& listing, ApiResult result);
  Outcome EndWatch(const Watching& watch, const ApiResult& result, absl::Duration lasted);
  Outcome Retry(const ApiResult& failure);

  const Kind kind_;
  const Scope scope_;
  ObjectSink& sink_;
  std::variant<Listing, Watching> state_;
  // The next list may come from the cache, at this version or later. Empty if it must not.
  std::string oldest_version_;
  // The server has no cache, so that a list without a limit would all come from storage at once.
  bool always_pages_ = false;
  // What made Receive end the transfer.
  ApiResult fault_;
  bool changed_ = false;
  std::minstd_rand random_;
  Backoff backoff_;
};

}  // namespace plimsoll::kube
