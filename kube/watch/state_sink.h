#pragma once

#include <memory>
#include <utility>

#include "estimator_core/base/errors.h"
#include "estimator_core/snapshot/cluster_state.h"
#include "kube/watch/object_sink.h"

namespace plimsoll::kube {

// Converts objects into a ClusterState.
class StateSink final : public ObjectSink {
 public:
  std::shared_ptr<const Snapshot> Publish() { return state_.Publish(); }

  void StartList(Kind kind) override { state_.StartList(kind); }
  absl::Status AddToList(Kind kind, Decode decode) override {
    PLIMSOLL_ASSIGN_OR_RETURN(ClusterObject object, ReadClusterObject(kind, decode));
    state_.AddToList(std::move(object));
    return absl::OkStatus();
  }
  void FinishList(Kind kind) override { state_.FinishList(kind); }
  absl::Status Put(Kind kind, Decode decode) override {
    PLIMSOLL_ASSIGN_OR_RETURN(ClusterObject object, ReadClusterObject(kind, decode));
    state_.Put(std::move(object));
    return absl::OkStatus();
  }
  void Erase(Kind kind, absl::string_view name_space, absl::string_view name) override {
    state_.Erase(kind, name_space, name);
  }
  void Hide(Kind kind) override { state_.Hide(kind); }
  bool NeedsOnlyMetadata(Kind kind) const override { return kube::NeedsOnlyMetadata(kind); }

 private:
  ClusterState state_;
};

}  // namespace plimsoll::kube
