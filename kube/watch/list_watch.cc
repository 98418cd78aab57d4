#include "kube/watch/list_watch.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::kube {
namespace {

constexpr const char* kAnyVersion = "0";
constexpr absl::Duration kLongestRetryAfter = absl::Minutes(5);
constexpr absl::Duration kHiddenRetry = absl::Seconds(30);

bool IsRefusal(const absl::Status& status) {
  return absl::IsPermissionDenied(status) || absl::IsNotFound(status);
}

}  // namespace

ListWatch::ListWatch(std::unique_ptr<Collection> collection, ListFrom source, unsigned seed)
    : collection_(std::move(collection)),
      oldest_version_(source == ListFrom::kCache ? kAnyVersion : ""),
      always_pages_(source == ListFrom::kStorageInPages),
      random_(seed),
      backoff_(seed) {}

void ListWatch::ProveContactEvery(absl::Duration interval) {
  proves_contact_ = true;
  longest_watch_seconds_ = static_cast<int>(
      std::clamp<int64_t>(absl::ToInt64Seconds(interval), 1, longest_watch_seconds_));
}

ApiRequest ListWatch::Begin() {
  const auto* listing = std::get_if<Listing>(&state_);
  ApiRequest request = collection_->NewRequest(/*is_watch=*/listing == nullptr);
  if (listing != nullptr) {
    AskForPage(*listing, request);
    return request;
  }
  // Random, so that the watches of a fleet do not all end together.
  const int longest = std::exchange(owes_proof_soon_, false) ? 1 : longest_watch_seconds_;
  const int seconds = std::uniform_int_distribution(longest - longest / 3, longest)(random_);
  request.query.insert(request.query.end(),
                       {{"watch", "true"},
                        {"allowWatchBookmarks", "true"},
                        {"resourceVersion", std::get<Watching>(state_).resource_version},
                        {"timeoutSeconds", absl::StrCat(seconds)}});
  request.timeout = absl::Seconds(seconds + std::clamp(longest_watch_seconds_, 3, 15));
  return request;
}

// The cache ignores the limit of a first list, and answers with one page.
void ListWatch::AskForPage(const Listing& listing, ApiRequest& request) {
  request.timeout = absl::Minutes(2);
  request.is_bulky = collection_->MayBeHuge() && !oldest_version_.empty() && !always_pages_;
  bool is_limited = true;
  if (!listing.continue_token.empty()) {
    request.query.emplace_back("continue", listing.continue_token);
  } else {
    collection_->StartList();
    if (!oldest_version_.empty()) request.query.emplace_back("resourceVersion", oldest_version_);
    if (!oldest_version_.empty() && oldest_version_ != kAnyVersion) {
      request.query.emplace_back("resourceVersionMatch", "NotOlderThan");
      is_limited = always_pages_;
    }
  }
  // Small pages of a huge list would make the rate limit slow the first sync.
  if (is_limited) request.query.emplace_back("limit", collection_->MayBeHuge() ? "2000" : "500");
}

bool ListWatch::Receive(absl::string_view chunk) {
  if (auto* watch = std::get_if<Watching>(&state_)) {
    fault_.status = collection_->ReadEvents(
        chunk, [&](const Collection::Event& event) { return Apply(event, *watch); });
  } else {
    fault_.status = collection_->ReadPage(chunk);
  }
  return fault_.status.ok();
}

absl::Status ListWatch::Apply(const Collection::Event& event, Watching& watch) {
  if (event.type == "ERROR") {
    fault_ = FailureFrom(0, event.failure);
    return fault_.status;
  }
  if (event.resource_version.empty()) return absl::DataLossError("an event has no version");
  if (event.type == "ADDED" || event.type == "MODIFIED" || event.type == "DELETED") {
    PLIMSOLL_RETURN_IF_ERROR(event.apply(/*is_gone=*/event.type == "DELETED"));
    changed_ = true;
  } else if (event.type != "BOOKMARK") {
    return absl::DataLossError(absl::StrCat("unknown event type ", Quoted(event.type)));
  }
  watch.resource_version = std::string(event.resource_version);
  watch.had_event = true;
  return absl::OkStatus();
}

ListWatch::Outcome ListWatch::End(ApiResult result, absl::Duration lasted) {
  const bool bad_stream = !fault_.status.ok();
  if (bad_stream) result = std::exchange(fault_, {});
  result.answered |= bad_stream;
  auto ended = std::exchange(state_, Listing());

  if (auto* listing = std::get_if<Listing>(&ended)) {
    if (absl::IsResourceExhausted(result.status)) {
      // Starting over would add to the load that the server is shedding.
      state_ = Listing{std::move(listing->continue_token)};
      return Retry(result);
    }
    return EndPage(std::move(result));
  }

  // After a lost connection or a busy server, the server can replay what we missed. After an
  // expired version or a stream that we could not follow, only a full list repairs the state.
  const Watching& watch = std::get<Watching>(ended);
  const bool needs_list = absl::IsOutOfRange(result.status) || IsRefusal(result.status) ||
                          (bad_stream && !absl::IsResourceExhausted(result.status));
  oldest_version_ = watch.resource_version;
  if (!needs_list) state_ = Watching{watch.resource_version};
  return EndWatch(watch, result, lasted);
}

ListWatch::Outcome ListWatch::EndPage(ApiResult result) {
  if (result.status.ok()) result.status = FinishPage();
  if (result.status.ok()) return {.listed = std::holds_alternative<Watching>(state_)};

  // Drops the pages so far. The next list starts from the first.
  collection_->StartList();
  // The cache may never reach the version, as after a restore, or the list be too long for a reply.
  if (result.answered && !IsRefusal(result.status) && !absl::IsUnauthenticated(result.status))
    oldest_version_.clear();
  if (!IsRefusal(result.status) || !collection_->TryToHide()) return Retry(result);
  changed_ = true;
  return {.wait = kHiddenRetry, .problem = result.status, .hidden = true};
}

absl::Status ListWatch::FinishPage() {
  PLIMSOLL_ASSIGN_OR_RETURN(const k8s::List::Meta page, collection_->FinishPage());
  if (!page.continue_token().empty()) {
    always_pages_ |= oldest_version_ == kAnyVersion;
    state_ = Listing{page.continue_token()};
    return absl::OkStatus();
  }
  collection_->FinishList();
  changed_ = true;
  state_ = Watching{page.resource_version()};
  return absl::OkStatus();
}

ListWatch::Outcome ListWatch::EndWatch(const Watching& watch, const ApiResult& result,
                                       absl::Duration lasted) {
  // Only a watch that worked clears the backoff, lest a server that fails every watch be asked for
  // lists without pause. A long silence counts if it ended well: it may be a connection timing out.
  const bool worked = watch.had_event || (result.status.ok() && lasted >= absl::Seconds(1));
  if (worked) backoff_.Reset();
  if (worked && result.status.ok()) return {.caught_up = true};
  owes_proof_soon_ = proves_contact_;
  return Retry(result);
}

ListWatch::Outcome ListWatch::Retry(const ApiResult& failure) {
  return {.wait = std::min(failure.retry_after, kLongestRetryAfter) + backoff_.Next(),
          .problem = failure.status};
}

}  // namespace plimsoll::kube
