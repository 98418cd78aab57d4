#include "client/autoscaler/provisioning/answer.h"

#include <numeric>

#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/base/words.h"
#include "kube/convert/request_limits.h"

namespace plimsoll::autoscaler {
namespace {

int64_t UnboundIn(const v1::ProvisionResponse::Verdict& verdict) {
  return std::accumulate(verdict.unbound().begin(), verdict.unbound().end(), int64_t{0});
}

}  // namespace

absl::StatusOr<v1::ProvisioningRequest> QuestionFor(const Request& request, TemplateFinder find) {
  v1::ProvisioningRequest question;
  question.set_namespace_(request.name_space);
  question.set_name(request.name);
  const kube::ApiJson::array_t& sets = kube::ItemsAt(request.object, {"spec", "podSets"});
  if (sets.empty() || sets.size() > 32)
    return kube::FieldError("spec.podSets", "must have from 1 to 32 entries");
  for (const kube::ApiJson& set : sets) {
    const std::string name = kube::TextAt(set, {"podTemplateRef", "name"});
    const int32_t count = kube::CountAt(set, {"count"}).value_or(0);
    if (name.empty()) return kube::FieldError("spec.podSets", "each must name a podTemplateRef");
    if (count == 0 || std::cmp_greater(count, kube::kMaxPlannedPods))
      return kube::FieldError("spec.podSets",
                              absl::StrCat("the count for ", Quoted(name), " must be from 1 to ",
                                           kube::kMaxPlannedPods));
    v1::Workload& workload = *question.add_pod_sets();
    workload.set_name(name);
    workload.set_replicas(count);
    PLIMSOLL_ASSIGN_OR_RETURN(*workload.mutable_pod_template(), find(name));
    workload.set_namespace_(request.name_space);
  }
  // So that no one request can crowd the others out of a call.
  constexpr size_t kLargest = size_t{256} << 10;
  if (question.ByteSizeLong() > kLargest)
    return absl::InvalidArgumentError("its templates are larger than the limit of 256 KiB");
  const kube::ApiJson& details = kube::At(request.object, {"status", "provisioningClassDetails"});
  if (!request.granted_at || !details.is_object()) return question;
  for (const auto& [key, value] : details.items()) {
    if (value.is_string()) (*question.mutable_domain())[key] = value.get<std::string>();
  }
  return question;
}

StatusChange FailureOf(const Request& request, absl::string_view why) {
  return {"Failed", true, request.granted_at ? "FailedToBookCapacity" : "FailedToCreatePods",
          std::string(why)};
}

StatusChange AnswerTo(const Request& request, const v1::ProvisionResponse::Verdict& verdict) {
  const std::string pods = Counted(UnboundIn(verdict), "pod");
  if (!verdict.fits()) {
    return {request.is_impatient ? "Failed" : "Provisioned", request.is_impatient,
            "CapacityIsNotFound",
            absl::StrCat(verdict.room_for(), " of ", pods, " would fit, limited by ",
                         verdict.limited_by().message())};
  }
  std::string message = "There is room for " + pods;
  if (verdict.tight()) message += ", but only if the scheduler packs them";
  if (!verdict.not_modelled().empty())
    absl::StrAppend(&message, ". Not modelled: ", absl::StrJoin(verdict.not_modelled(), ", "));
  return {"Provisioned",
          true,
          "CapacityIsFound",
          message,
          {verdict.domain().begin(), verdict.domain().end()}};
}

std::optional<StatusChange> EndOfHold(const v1::ProvisionResponse::Verdict& verdict) {
  if (UnboundIn(verdict) > 0) return std::nullopt;
  return {{"BookingExpired", true, "CapacityBookingConsumed", "All its pods are bound"}};
}

}  // namespace plimsoll::autoscaler
