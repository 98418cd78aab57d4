#pragma once

#include <string>
#include <utility>

#include "kube/watch/collection.h"
#include "kube/watch/list_page.h"
#include "kube/watch/object_sink.h"
#include "kube/watch/watch_frames.h"

namespace plimsoll::kube {

// Narrows a namespaced kind to one namespace, or to one object in it, whose name must be valid.
struct Scope {
  std::string name_space;
  std::string name;
  std::string label_selector;
  // They hold no room, so only autoscalers look at them.
  bool with_finished_pods = false;
};

// A built-in kind, read as protobuf into a sink.
class KindCollection final : public Collection {
 public:
  // `sink` must outlive this.
  KindCollection(Kind kind, ObjectSink& sink, Scope scope = {})
      : kind_(kind), scope_(std::move(scope)), sink_(sink) {}

  ApiRequest NewRequest(bool is_watch) override;
  bool MayBeHuge() const override { return kind_ == Kind::kPod; }

  void StartList() override { sink_.StartList(kind_); }
  absl::Status ReadPage(absl::string_view chunk) override;
  absl::StatusOr<k8s::List::Meta> FinishPage() override { return page_.Finish(); }
  void FinishList() override { sink_.FinishList(kind_); }
  bool TryToHide() override;

  absl::Status ReadEvents(absl::string_view chunk, EventVisitor visit) override;

 private:
  absl::Status ReadFrame(absl::string_view frame, EventVisitor visit);

  const Kind kind_;
  const Scope scope_;
  ObjectSink& sink_;
  ListPage page_;
  WatchFrames frames_;
};

// Such as "apps/v1".
std::string ApiVersionOf(Kind kind);

}  // namespace plimsoll::kube
