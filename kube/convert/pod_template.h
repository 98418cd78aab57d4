#pragma once

#include "absl/status/status.h"
#include "estimator_core/model/pod_shape.h"
#include "estimator_core/rules/admission/device_claims.h"
#include "proto/k8s/pod.pb.h"
#include "proto/plimsoll/v1/estimator.pb.h"

namespace plimsoll::kube {

inline constexpr const char* kDeviceClaims = internal::kUnseenDeviceClaims;

// Field names in errors are relative to the first argument.
absl::Status ConvertWorkload(const v1::Workload& workload, PodTemplate& out);

// The two halves of that, for a caller whose fields have other names.
absl::Status ConvertPodTemplate(const k8s::PodTemplateSpec& pod_template, PodTemplate& out);
absl::Status ConvertClaimTemplates(absl::string_view field, const v1::Workload& workload,
                                   PodTemplate& out);

ScopeTraits ScopeTraitsOf(const k8s::PodSpec& spec);

// Of a pod that exists, what decides where a copy of it may go, apart from resources and claims.
absl::Status ConvertStoredRules(const k8s::Pod& pod, PodTemplate& out);

}  // namespace plimsoll::kube
