#include "client/autoscaler/provisioning/request.h"

#include <algorithm>

#include "kube/api/api_request.h"
#include "kube/files/documents.h"

namespace plimsoll::autoscaler {
namespace {

using kube::ApiJson;
using kube::TextAt;

// Both are Cluster Autoscaler's.
constexpr absl::Duration kBookingTime = absl::Minutes(10);
constexpr absl::Duration kLifetime = absl::Hours(7 * 24);

absl::Time TimeIn(const std::string& text) {
  absl::Time time;
  return absl::ParseTime(absl::RFC3339_full, text, &time, nullptr) ? time : absl::UnixEpoch();
}

// Unset unless the condition is true.
std::optional<absl::Time> TrueSince(const ApiJson& condition) {
  if (TextAt(condition, {"status"}) != "True") return std::nullopt;
  return TimeIn(TextAt(condition, {"lastTransitionTime"}));
}

}  // namespace

std::optional<Request> Request::From(const ApiJson& object, const ProvisioningOptions& options) {
  const std::string class_name = TextAt(object, {"spec", "provisioningClassName"});
  const ApiJson& parameters = kube::At(object, {"spec", "parameters"});
  const bool is_atomic = class_name == "best-effort-atomic-scale-up.autoscaling.x-k8s.io";
  const bool is_ours = is_atomic
                           ? options.serves_atomic
                           : class_name == "check-capacity.autoscaling.x-k8s.io" &&
                                 TextAt(parameters, {"processorInstance"}) == options.instance;
  if (!is_ours) return std::nullopt;
  Request request{.object = object,
                  .name_space = TextAt(object, {"metadata", "namespace"}),
                  .name = TextAt(object, {"metadata", "name"}),
                  .uid = TextAt(object, {"metadata", "uid"}),
                  .version = TextAt(object, {"metadata", "resourceVersion"}),
                  .created = TimeIn(TextAt(object, {"metadata", "creationTimestamp"})),
                  .is_atomic = is_atomic,
                  .is_impatient = !is_atomic && TextAt(parameters, {"noRetry"}) == "true"};
  // The API server keeps these for a write that has none.
  request.object["metadata"].erase("managedFields");
  request.granted_at = TrueSince(request.Condition("Provisioned"));
  request.has_ended = !kube::At(object, {"metadata", "deletionTimestamp"}).is_null();
  for (const char* type : {"Failed", "BookingExpired", "CapacityRevoked"})
    request.has_ended |= TrueSince(request.Condition(type)).has_value();
  return request;
}

std::string Request::Path() const {
  return kube::ObjectPath(kRequestApi, name_space, "provisioningrequests", name);
}

const ApiJson& Request::Condition(absl::string_view type) const {
  static const ApiJson kNone;
  for (const ApiJson& condition : kube::ItemsAt(object, {"status", "conditions"})) {
    if (TextAt(condition, {"type"}) == type) return condition;
  }
  return kNone;
}

std::optional<StatusChange> Request::Expiry(absl::Time now) const {
  if (has_ended || now < (granted_at ? *granted_at + kBookingTime : created + kLifetime))
    return std::nullopt;
  if (granted_at)
    return {{"BookingExpired", true, "CapacityReservationTimeExpired",
             "Its room was held for 10 minutes"}};
  return {{"Failed", true, "Expired", "It was not provisioned within 7 days"}};
}

bool Request::IsDueForDeletion(absl::Time now) const {
  const std::optional<absl::Time> settled = std::max(granted_at, TrueSince(Condition("Failed")));
  return has_ended && settled && now >= *settled + kLifetime &&
         kube::At(object, {"metadata", "deletionTimestamp"}).is_null();
}

ApiJson Request::With(const StatusChange& change, absl::Time now) const {
  ApiJson::array_t conditions = kube::ItemsAt(object, {"status", "conditions"});
  for (const StatusChange& each :
       {StatusChange{"Accepted", true, "Accepted", "Plimsoll answers this request"}, change}) {
    const ApiJson& before = Condition(each.type);
    const char* status = each.is_true ? "True" : "False";
    std::erase(conditions, before);
    conditions.push_back({{"type", each.type},
                          {"status", status},
                          {"reason", each.reason},
                          {"message", each.message},
                          {"observedGeneration",
                           kube::CountAt<int64_t>(object, {"metadata", "generation"}).value_or(0)},
                          {"lastTransitionTime", TextAt(before, {"status"}) == status
                                                     ? TextAt(before, {"lastTransitionTime"})
                                                     : kube::FormatTimestamp(now)}});
  }
  ApiJson changed = object;
  if (!changed["status"].is_object()) changed["status"] = ApiJson::object();
  changed["status"]["conditions"] = std::move(conditions);
  if (!change.details.empty()) changed["status"]["provisioningClassDetails"] = change.details;
  return changed;
}

}  // namespace plimsoll::autoscaler
