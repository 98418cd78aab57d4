// From a request to the estimator's question, and from its verdict to a condition.
#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "client/autoscaler/provisioning/request.h"
#include "proto/plimsoll/v1/provisioning.pb.h"

namespace plimsoll::autoscaler {

// The pod of the PodTemplate with this name in the request's namespace. NOT_FOUND and
// INVALID_ARGUMENT are the request's fault, and any other error passes.
using TemplateFinder = absl::FunctionRef<absl::StatusOr<k8s::PodTemplateSpec>(const std::string&)>;

// It has the request's pods and domain, and no state.
absl::StatusOr<v1::ProvisioningRequest> QuestionFor(const Request& request, TemplateFinder find);

// For a request whose pods cannot be made.
StatusChange FailureOf(const Request& request, absl::string_view why);
// For one that has not been granted.
StatusChange AnswerTo(const Request& request, const v1::ProvisionResponse::Verdict& verdict);
// For one that has.
std::optional<StatusChange> EndOfHold(const v1::ProvisionResponse::Verdict& verdict);

}  // namespace plimsoll::autoscaler
