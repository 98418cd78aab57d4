#include "kube/watch/list_watch.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "proto/k8s/meta.pb.h"

namespace plimsoll::kube {
namespace {

constexpr size_t kLargestPage = size_t{1} << 30;
constexpr absl::Duration kLongestRetryAfter = absl::Minutes(5);
constexpr absl::Duration kHiddenRetry = absl::Seconds(30);

bool IsRefusal(const absl::Status& status) {
  return absl::IsPermissionDenied(status) || absl::IsNotFound(status);
}

// A few megabytes a page. Fewer pods a page would make the rate limit slow the first sync.
int PageSize(Kind kind) { return kind == Kind::kPod ? 2000 : 500; }

std::string AcceptFor(bool only_metadata, absl::string_view metadata_form) {
  constexpr absl::string_view kProtobuf = "application/vnd.kubernetes.protobuf";
  if (!only_metadata) return std::string(kProtobuf);
  return absl::StrCat(kProtobuf, ";as=", metadata_form, ";g=meta.k8s.io;v=v1,", kProtobuf);
}

}  // namespace

ListWatch::ListWatch(Kind kind, ObjectSink& sink, unsigned seed, Scope scope)
    : kind_(kind), scope_(std::move(scope)), sink_(sink), random_(seed), backoff_(seed) {}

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
    request.query.emplace_back("limit", absl::StrCat(PageSize(kind_)));
    if (!listing->continue_token.empty()) {
      request.query.emplace_back("continue", listing->continue_token);
    }
    request.accept = AcceptFor(sink_.NeedsOnlyMetadata(kind_), "PartialObjectMetadataList");
    request.timeout = absl::Minutes(2);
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

bool ListWatch::Receive(absl::string_view chunk) {
  if (auto* listing = std::get_if<Listing>(&state_)) {
    listing->page.append(chunk.data(), chunk.size());
    if (listing->page.size() > kLargestPage) {
      fault_.status = absl::DataLossError("a page of the list is over 1 GiB");
    }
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
  auto ended = std::exchange(state_, Listing());

  if (auto* listing = std::get_if<Listing>(&ended)) {
    if (absl::IsResourceExhausted(result.status)) {
      // Starting over would add to the load that the server is shedding.
      state_ = Listing{std::move(listing->continue_token)};
      return Retry(result);
    }
    return EndPage(std::move(listing->page), std::move(result));
  }

  // After a lost connection or a busy server, the server can replay what we missed. After an
  // expired version or a stream that we could not follow, only a full list repairs the state.
  const Watching& watch = std::get<Watching>(ended);
  const bool needs_list = absl::IsOutOfRange(result.status) || IsRefusal(result.status) ||
                          (bad_stream && !absl::IsResourceExhausted(result.status));
  if (!needs_list) state_ = Watching{watch.resource_version};
  return EndWatch(watch, result, lasted);
}

ListWatch::Outcome ListWatch::EndPage(std::string page, ApiResult result) {
  if (result.status.ok()) result.status = ApplyPage(std::move(page));
  if (result.status.ok()) return {.listed = std::holds_alternative<Watching>(state_)};

  // Drops the pages so far. The next list starts from the first.
  sink_.StartList(kind_);
  if (sink_.IsEssential(kind_) || !IsRefusal(result.status)) return Retry(result);
  sink_.Hide(kind_);
  changed_ = true;
  return {.wait = kHiddenRetry, .problem = result.status, .hidden = true};
}

absl::Status ListWatch::ApplyPage(std::string page) {
  PLIMSOLL_ASSIGN_OR_RETURN(page, Unwrap(page));
  k8s::List list;
  PLIMSOLL_RETURN_IF_ERROR(ParseMessage(page, list));
  if (list.metadata().resource_version().empty())
    return absl::DataLossError("a list has no version");
  for (const std::string& item : list.items()) {
    PLIMSOLL_RETURN_IF_ERROR(
        sink_.AddToList(kind_, [&](auto& message) { return ParseMessage(item, message); }));
  }
  if (!list.metadata().continue_token().empty()) {
    state_ = Listing{list.metadata().continue_token()};
    return absl::OkStatus();
  }
  sink_.FinishList(kind_);
  changed_ = true;
  state_ = Watching{list.metadata().resource_version()};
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
