#include "kube/watch/json_collection.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/watch/set_aside.h"
#include "kube/watch/watch_frames.h"

namespace plimsoll::kube {
namespace {

constexpr size_t kLongestPage = size_t{1} << 30;

std::string KeyOf(const ApiJson& object) {
  return FullName(TextAt(object, {"metadata", "namespace"}), TextAt(object, {"metadata", "name"}));
}

}  // namespace

ApiRequest JsonCollection::NewRequest(bool /*is_watch*/) {
  std::string().swap(unread_);
  return {.path = path_, .accept = "application/json"};
}

absl::Status JsonCollection::ReadPage(absl::string_view chunk) {
  unread_.append(chunk.data(), chunk.size());
  return unread_.size() > kLongestPage ? absl::DataLossError("a list's page is over 1 GiB")
                                       : absl::OkStatus();
}

absl::StatusOr<k8s::List::Meta> JsonCollection::FinishPage() {
  const auto add = [&](const ApiJson& item) {
    sink_.AddToList(KeyOf(item), item);
    return absl::OkStatus();
  };
  PLIMSOLL_ASSIGN_OR_RETURN(const ApiJson page, ReadListPage(unread_, add));
  k8s::List::Meta metadata;
  metadata.set_resource_version(TextAt(page, {"resourceVersion"}));
  metadata.set_continue_token(TextAt(page, {"continue"}));
  if (metadata.resource_version().empty()) return absl::DataLossError("a list has no version");
  return metadata;
}

absl::Status JsonCollection::ReadEvents(absl::string_view chunk, EventVisitor visit) {
  for (size_t end = chunk.find('\n'); end != absl::string_view::npos; end = chunk.find('\n')) {
    unread_.append(chunk.data(), end);
    chunk.remove_prefix(end + 1);
    PLIMSOLL_RETURN_IF_ERROR(ReadLine(std::exchange(unread_, {}), visit));
  }
  unread_.append(chunk.data(), chunk.size());
  return unread_.size() > WatchFrames::kLargestFrame
             ? absl::DataLossError("an event is over 32 MiB")
             : absl::OkStatus();
}

absl::Status JsonCollection::ReadLine(absl::string_view line, EventVisitor visit) {
  const ApiJson event = ParseJsonToLimit(line);
  const ApiJson& object = At(event, {"object"});
  if (!object.is_object()) return absl::DataLossError("the watch is not Kubernetes JSON");
  const std::string type = TextAt(event, {"type"});
  const auto apply = [&](bool is_gone) {
    is_gone ? sink_.Erase(KeyOf(object)) : sink_.Put(KeyOf(object), object);
    return absl::OkStatus();
  };
  return visit({type, TextAt(object, {"metadata", "resourceVersion"}),
                type == "ERROR" ? object.dump() : "", apply});
}

}  // namespace plimsoll::kube
