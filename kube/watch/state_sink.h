#pragma once

#include <map>
#include <memory>

#include "estimator_core/snapshot/cluster_state.h"
#include "kube/watch/object_sink.h"
#include "kube/watch/set_aside.h"

namespace plimsoll::kube {

// Converts objects into a ClusterState, and sets aside those that it cannot convert.
class StateSink final : public ObjectSink {
 public:
  explicit StateSink(const OnSetAside& on_set_aside = nullptr);

  std::shared_ptr<const Snapshot> Publish() { return state_.Publish(); }

  void StartList(Kind kind) override;
  absl::Status AddToList(Kind kind, Decode decode) override;
  void FinishList(Kind kind) override;
  absl::Status Put(Kind kind, Decode decode) override;
  void Erase(Kind kind, absl::string_view name_space, absl::string_view name) override;
  void Hide(Kind kind) override;
  void NoteLackOfPolicies() override { state_.NoteLackOfPolicies(); }
  bool NeedsOnlyMetadata(Kind kind) const override { return kube::NeedsOnlyMetadata(kind); }

 private:
  ClusterState state_;
  std::map<Kind, SetAsideTable> set_aside_;
};

}  // namespace plimsoll::kube
