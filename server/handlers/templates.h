#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "estimator_core/estimate/fit/fit.h"
#include "kube/watch/object_sink.h"
#include "kube/watch/set_aside.h"

namespace plimsoll::server {

// The workloads on Karmada's control plane. One thread writes, and any may call Find.
class Templates final : public kube::ObjectSink {
 public:
  // Those whose replicas Karmada divides by itself.
  static constexpr std::array kKinds = {Kind::kDeployment, Kind::kStatefulSet, Kind::kReplicaSet,
                                        Kind::kJob,        Kind::kCronJob,     Kind::kPod};

  explicit Templates(const kube::OnSetAside& on_set_aside = nullptr);

  // `object` is a call's metadata: "kind=Deployment, name=NAMESPACE/NAME". Null if unknown.
  std::shared_ptr<const FitWorkload> Find(absl::string_view object) const;

  void StartList(Kind kind) override;
  absl::Status AddToList(Kind kind, kube::Decode decode) override;
  void FinishList(Kind kind) override;
  absl::Status Put(Kind kind, kube::Decode decode) override;
  void Erase(Kind kind, absl::string_view name_space, absl::string_view name) override;
  void Hide(Kind kind) override { FinishList(kind); }
  bool IsEssential(Kind /*kind*/) const override { return false; }

 private:
  // By "NAMESPACE/NAME".
  using ByName = std::map<std::string, std::shared_ptr<const FitWorkload>>;

  std::map<Kind, ByName> listed_;
  std::map<Kind, kube::SetAsideTable> set_aside_;
  mutable std::mutex mutex_;
  std::map<Kind, ByName> current_;
};

}  // namespace plimsoll::server
