#include "client/autoscaler/provisioning/request_watch.h"

#include "estimator_core/base/errors.h"
#include "kube/files/bind.h"

namespace plimsoll::autoscaler {
namespace {

absl::StatusOr<k8s::PodTemplateSpec> PodOfTemplate(const kube::ApiJson& object) {
  k8s::PodTemplateSpec pod;
  const absl::Status status = kube::BindJson(kube::At(object, {"template"}), pod);
  if (status.ok()) return pod;
  return absl::InvalidArgumentError(absl::StrCat(
      "PodTemplate ", Quoted(kube::TextAt(object, {"metadata", "name"})), ": ", status.message()));
}

bool LogTemplateFailure(const kube::ListWatch::Outcome& outcome) {
  kube::LogProblem(outcome, {{"resource", "podtemplates"}});
  return true;
}

}  // namespace

RequestWatch::RequestWatch(kube::Connection connection, kube::RateLimiter limiter,
                           const ProvisioningOptions& options,
                           const std::function<void()>& on_change)
    : requests_([&options](const kube::ApiJson& object) { return Request::From(object, options); }),
      templates_(
          [](const kube::ApiJson& object) { return std::make_optional(PodOfTemplate(object)); }),
      on_change_(on_change),
      client_(loop_, std::move(connection), limiter),
      request_watch_(loop_, client_,
                     std::make_unique<kube::JsonCollection>(
                         kube::CollectionPath(kRequestApi, "", "provisioningrequests"), requests_),
                     kube::ListFrom::kStorageInPages,
                     std::bind_front(&RequestWatch::OnRequestsOutcome, this), on_change),
      template_watch_(loop_, client_,
                      std::make_unique<kube::JsonCollection>("/api/v1/podtemplates", templates_),
                      kube::ListFrom::kStorageInPages, &LogTemplateFailure) {
  loop_.After(absl::ZeroDuration(), [this] {
    template_watch_.Start();
    request_watch_.Start();
  });
}

bool RequestWatch::OnRequestsOutcome(const kube::ListWatch::Outcome& outcome) {
  if (!absl::IsNotFound(outcome.problem)) {
    lacks_kind_ = false;
    kube::LogProblem(outcome, {{"resource", "provisioningrequests"}});
  } else if (!lacks_kind_.exchange(true)) {
    Log(Severity::kWarning,
        "the cluster has no ProvisioningRequests; install their CustomResourceDefinition, which is "
        "looked for again until then",
        {{"apiVersion", kRequestApi}});
    on_change_();
  }
  return true;
}

absl::StatusOr<std::vector<RequestPointer>> RequestWatch::Requests() const {
  if (requests_.HasSynced() || lacks_kind_) return requests_.All();
  return absl::UnavailableError("the ProvisioningRequests have not been listed yet");
}

absl::StatusOr<k8s::PodTemplateSpec> RequestWatch::Template(const std::string& name_space,
                                                            const std::string& name,
                                                            kube::JsonApi& api) const {
  if (const auto known = templates_.Find(absl::StrCat(name_space, "/", name))) return *known;
  // No object has such a name, and the API server's refusal of it would look like a passing fault.
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string::npos ||
      name[0] == '.' || name.size() > 253)
    return absl::InvalidArgumentError(Quoted(name) + " is no name of a PodTemplate");
  const absl::StatusOr<kube::ApiJson> object =
      api.Get(kube::ObjectPath("v1", name_space, "podtemplates", name));
  if (absl::IsNotFound(object.status()))
    return absl::NotFoundError(absl::StrCat("PodTemplate ", Quoted(name), " does not exist"));
  return object.ok() ? PodOfTemplate(*object) : object.status();
}

}  // namespace plimsoll::autoscaler
