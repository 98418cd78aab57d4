// What can be told of an object whose kind Plimsoll does not read.
#pragma once

#include <optional>
#include <string>

#include "absl/types/span.h"
#include "estimator_core/model/kind.h"
#include "kube/files/manifests.h"

namespace plimsoll::kube {

// The one of `kinds` that it misspells, or has in the wrong group.
std::optional<Kind> NearMissOf(const Manifest& manifest, absl::Span<const Kind> kinds);
// Such as "did you mean kind: Job with apiVersion: batch/v1?".
std::string Suggest(Kind kind);

// It has containers somewhere in it.
bool HoldsPodTemplate(const Manifest& manifest);
// It has replicas or resource requests, as the objects of an operator do.
bool MayMakePods(const Manifest& manifest);

}  // namespace plimsoll::kube
