#pragma once

#include "absl/status/status.h"
#include "estimator_core/model/policy_objects.h"
#include "proto/k8s/core.pb.h"
#include "proto/k8s/policy.pb.h"

namespace plimsoll::kube {

absl::Status Convert(const k8s::ResourceQuota& quota, ResourceQuota& out);
absl::Status Convert(const k8s::LimitRange& range, LimitRange& out);
absl::Status Convert(const k8s::RuntimeClass& runtime, RuntimeClass& out);
absl::Status Convert(const k8s::PriorityClass& priority, PriorityClass& out);
absl::Status Convert(const k8s::AnyObject& name_space, Namespace& out);

}  // namespace plimsoll::kube
