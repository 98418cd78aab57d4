#include "kube/watch/list_watch.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "proto/k8s/meta.pb.h"

namespace plimsoll::kube {
namespace {

constexpr const char* kAnyVersion = "0";
constexpr absl::Duration kLongestRetryAfter = absl::Minutes(5);
constexpr absl::Duration kHiddenRetry = absl::Seconds(30);

bool IsRefusal(const absl::Status& status) {
  return absl::IsPermissionDenied(status) || absl::IsNotFound(status);
}

// Fewer pods a page would make the rate limit slow the first sync.
int PageSize(Kind kind) { return kind == Kind::kPod ? 2000 : 500; }

std::string AcceptFor(bool only_metadata, absl::string_view metadata_form) {
  constexpr absl::string_view kProtobuf = "application/vnd.kubernetes.protobuf";
  if (!only_metadata) return std::string(kProtobuf);
  return absl::StrCat(kProtobuf, ";as=", metadata_form, ";g=meta.k8s.io;v=v1,", kProtobuf);
}

}  // namespace

ListWatch::ListWatch(Kind kind, ObjectSink& sink, unsigned seed, const ListOptions& options)
    : kind_(kind),
      scope_(options.scope),
      sink_(sink),
      oldest_version_(options.latest ? "" : kAnyVersion),
      random_(seed),
      backoff_(seed) {}

ApiRequest ListWatch::Begin() {
  const KindNames& names = NamesOf(kind_);
  ApiRequest request{
      .path = absl::StrCat(names.group.empty() ? "/api" : "/apis/", names.group, "/v1/",
                           scope_.name_space.empty() ? "" : "namespaces/" + scope_.name_space + "/",
                           names.plural)};
  if (!scope_.name.empty()) {
    request.query.emplace_back("fieldSelector", "metadata.name=" + scope_.name);
  } else if (kind_ == Kind::kPod) {
    request.query.emplace_back("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed");
  }
  if (const auto* listing = std::get_if<Listing>(&state_)) {
    AskForPage(*listing, request);
    return request;
  }
  // Random, so that the watches of a fleet do not all end together.
  const int seconds = std::uniform_int_distribution(240, 360)(random_);
  request.query.insert(request.query.end(),
                       {{"watch", "true"},
                        {"allowWatchBookmarks", "true"},
                        {"resourceVersion", std::get<Watching>(state_).resource_version},
                        {"timeoutSeconds", absl::StrCat(seconds)}});
  request.accept = AcceptFor(sink_.NeedsOnlyMetadata(kind_), "PartialObjectMetadata");
  request.timeout = absl::Seconds(seconds + 15);
  return request;
}

// The cache ignores the limit of a first list, and answers with one page.
void ListWatch::AskForPage(const Listing& listing, ApiRequest& request) {
  request.accept = AcceptFor(sink_.NeedsOnlyMetadata(kind_), "PartialObjectMetadataList");
  request.timeout = absl::Minutes(2);
  request.is_bulky = kind_ == Kind::kPod && !oldest_version_.empty() && !always_pages_;
  bool is_limited = true;
  if (!listing.continue_token.empty()) {
    request.query.emplace_back("continue", listing.continue_token);
  } else {
    sink_.StartList(kind_);
    if (!oldest_version_.empty()) request.query.emplace_back("resourceVersion", oldest_version_);
    if (!oldest_version_.empty() && oldest_version_ != kAnyVersion) {
      request.query.emplace_back("resourceVersionMatch", "NotOlderThan");
      is_limited = always_pages_;
    }
  }
  if (is_limited) request.query.emplace_back("limit", absl::StrCat(PageSize(kind_)));
}

bool ListWatch::Receive(absl::string_view chunk) {
  if (auto* listing = std::get_if<Listing>(&state_)) {
    fault_.status = listing->page.Add(chunk, [&](absl::string_view item) {
      return sink_.AddToList(kind_, [&](auto& message) { return ParseMessage(item, message); });
    });
  } else {
    auto& watch = std::get<Watching>(state_);
    fault_.status =
        watch.frames.Add(chunk, [&](absl::string_view frame) { return ApplyEvent(frame, watch); });
  }
  return fault_.status.ok();
}

absl::Status ListWatch::ApplyEvent(absl::string_view frame, Watching& watch) {
  k8s::WatchEvent event;
  PLIMSOLL_RETURN_IF_ERROR(ParseMessage(frame, event));
  if (event.type() == "ERROR") {
    fault_ = FailureFrom(0, event.object().raw());
    return fault_.status;
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const std::string bytes, Unwrap(event.object().raw()));
  k8s::AnyObject object;
  PLIMSOLL_RETURN_IF_ERROR(ParseMessage(bytes, object));
  const k8s::ObjectMeta& metadata = object.metadata();
  if (metadata.resource_version().empty()) return absl::DataLossError("an event has no version");

  if (event.type() == "ADDED" || event.type() == "MODIFIED") {
    PLIMSOLL_RETURN_IF_ERROR(
        sink_.Put(kind_, [&](auto& message) { return ParseMessage(bytes, message); }));
    changed_ = true;
  } else if (event.type() == "DELETED") {
    sink_.Erase(kind_, metadata.namespace_(), metadata.name());
    changed_ = true;
  } else if (event.type() != "BOOKMARK") {
    return absl::DataLossError(absl::StrCat("unknown event type ", Quoted(event.type())));
  }
  watch.resource_version = metadata.resource_version();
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
    return EndPage(*listing, std::move(result));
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

ListWatch::Outcome ListWatch::EndPage(const Listing& listing, ApiResult result) {
  if (result.status.ok()) result.status = FinishPage(listing);
  if (result.status.ok()) return {.listed = std::holds_alternative<Watching>(state_)};

  // Drops the pages so far. The next list starts from the first.
  sink_.StartList(kind_);
  // The cache may never reach the version, as after a restore, or the list be too long for a reply.
  if (result.answered && !IsRefusal(result.status) && !absl::IsUnauthenticated(result.status))
    oldest_version_.clear();
  if (sink_.IsEssential(kind_) || !IsRefusal(result.status)) return Retry(result);
  sink_.Hide(kind_);
  changed_ = true;
  return {.wait = kHiddenRetry, .problem = result.status, .hidden = true};
}

absl::Status ListWatch::FinishPage(const Listing& listing) {
  PLIMSOLL_ASSIGN_OR_RETURN(const k8s::List::Meta page, listing.page.Finish());
  if (!page.continue_token().empty()) {
    always_pages_ |= oldest_version_ == kAnyVersion;
    state_ = Listing{page.continue_token()};
    return absl::OkStatus();
  }
  sink_.FinishList(kind_);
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
  return worked && result.status.ok() ? Outcome() : Retry(result);
}

ListWatch::Outcome ListWatch::Retry(const ApiResult& failure) {
  return {.wait = std::min(failure.retry_after, kLongestRetryAfter) + backoff_.Next(),
          .problem = failure.status};
}

}  // namespace plimsoll::kube
