#include "kube/watch/kind_collection.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::kube {

std::string ApiVersionOf(Kind kind) {
  const absl::string_view group = NamesOf(kind).group;
  return absl::StrCat(group, group.empty() ? "" : "/", "v1");
}

ApiRequest KindCollection::NewRequest(bool is_watch) {
  // Assigning would keep their buffers.
  std::exchange(page_, {});
  std::exchange(frames_, {});
  constexpr const char* kProtobuf = "application/vnd.kubernetes.protobuf";
  ApiRequest request{
      .path = CollectionPath(ApiVersionOf(kind_), scope_.name_space, NamesOf(kind_).plural),
      .accept = kProtobuf};
  if (sink_.NeedsOnlyMetadata(kind_)) {
    absl::StrAppend(&request.accept, ";as=PartialObjectMetadata", is_watch ? "" : "List",
                    ";g=meta.k8s.io;v=v1,", kProtobuf);
  }
  const std::string name = kind_ == Kind::kConfigMap ? ExpanderPriorities::kName : scope_.name;
  if (!name.empty()) {
    request.query.emplace_back("fieldSelector", "metadata.name=" + name);
  } else if (kind_ == Kind::kPod && !scope_.with_finished_pods) {
    request.query.emplace_back("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed");
  }
  if (!scope_.label_selector.empty())
    request.query.emplace_back("labelSelector", scope_.label_selector);
  return request;
}

absl::Status KindCollection::ReadPage(absl::string_view chunk) {
  return page_.Add(chunk, [&](absl::string_view item) {
    return sink_.AddToList(kind_, [&](auto& message) { return ParseMessage(item, message); });
  });
}

bool KindCollection::TryToHide() {
  if (sink_.IsEssential(kind_)) return false;
  sink_.Hide(kind_);
  return true;
}

absl::Status KindCollection::ReadEvents(absl::string_view chunk, EventVisitor visit) {
  return frames_.Add(chunk, [&](absl::string_view frame) { return ReadFrame(frame, visit); });
}

absl::Status KindCollection::ReadFrame(absl::string_view frame, EventVisitor visit) {
  k8s::WatchEvent event;
  PLIMSOLL_RETURN_IF_ERROR(ParseMessage(frame, event));
  std::string bytes;
  k8s::AnyObject object;
  if (event.type() != "ERROR") {
    PLIMSOLL_ASSIGN_OR_RETURN(bytes, Unwrap(event.object().raw()));
    PLIMSOLL_RETURN_IF_ERROR(ParseMessage(bytes, object));
  }
  const k8s::ObjectMeta& metadata = object.metadata();
  const auto apply = [&](bool is_gone) {
    if (!is_gone)
      return sink_.Put(kind_, [&](auto& message) { return ParseMessage(bytes, message); });
    sink_.Erase(kind_, metadata.namespace_(), metadata.name());
    return absl::OkStatus();
  };
  return visit({event.type(), metadata.resource_version(), event.object().raw(), apply});
}

}  // namespace plimsoll::kube
