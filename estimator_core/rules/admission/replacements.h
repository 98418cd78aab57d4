// What a controller gets when it replaces one of its pods.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::internal {

// The old pod is the best guess at the new one, since it has what webhooks add. But the new one is
// made from the controller's template of today, and has to pass the admission of today.
class Replacements {
 public:
  // `snapshot` and the pods must outlive this.
  explicit Replacements(const Snapshot& snapshot) : snapshot_(snapshot) {}

  // The pod itself, or else a copy that lives as long as this. The copy asks for whatever more the
  // template does, and its `not_modelled` says so.
  const StoredPod& Of(const StoredPod& pod);
  // Why no replacement can run on another node, however much room and quota there is. Null if one
  // can.
  const Reason* WhyNone(const StoredPod& pod);
  // The same, or else a quota that is too small even without the old pod.
  const Reason* WhyNoneWithinQuotas(const StoredPod& pod);

 private:
  struct Verdict {
    // Null if it is the old pod's.
    std::shared_ptr<const StoredSpec> spec;
    const Reason* refusal = nullptr;
    // Unset until it is asked for.
    std::optional<const Reason*> refusal_by_quota;
  };

  Verdict& VerdictOn(const StoredPod& pod);
  Verdict Judge(const StoredPod& pod, const ControllerTemplate& stated);

  const Snapshot& snapshot_;
  // By spec and namespace.
  absl::flat_hash_map<std::pair<const StoredSpec*, absl::string_view>, Verdict> verdicts_;
  std::deque<StoredPod> copies_;
  std::deque<Reason> reasons_;
};

}  // namespace plimsoll::internal
