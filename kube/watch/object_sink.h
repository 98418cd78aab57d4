#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "estimator_core/model/kind.h"
#include "kube/convert/cluster_objects.h"

namespace plimsoll::kube {

// Where objects go, from a watch or a file alike. The calls mean what ClusterState's do.
class ObjectSink {
 public:
  virtual ~ObjectSink() = default;

  virtual void StartList(Kind kind) = 0;
  virtual absl::Status AddToList(Kind kind, Decode decode) = 0;
  virtual void FinishList(Kind kind) = 0;
  virtual absl::Status Put(Kind kind, Decode decode) = 0;
  virtual void Erase(Kind kind, absl::string_view name_space, absl::string_view name) = 0;
  virtual void Hide(Kind kind) = 0;
  virtual void NoteLackOfPolicies() {}

  // An essential kind that the server refuses is a failure. Any other is hidden.
  virtual bool IsEssential(Kind kind) const { return kind == Kind::kNode || kind == Kind::kPod; }
  virtual bool NeedsOnlyMetadata(Kind /*kind*/) const { return false; }
};

// For a sink that wants one list of each kind, and no changes after it.
class ListSink : public ObjectSink {
 public:
  void FinishList(Kind /*kind*/) override {}
  absl::Status Put(Kind /*kind*/, Decode /*decode*/) override { return absl::OkStatus(); }
  void Erase(Kind /*kind*/, absl::string_view /*name_space*/, absl::string_view /*name*/) override {
  }
};

}  // namespace plimsoll::kube
