#include "client/descheduler/options.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::descheduler {
namespace {

absl::Status AddKinds(const std::string& list, std::vector<kube::GroupKind>& kinds) {
  for (const absl::string_view text : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    PLIMSOLL_ASSIGN_OR_RETURN(kinds.emplace_back(),
                              kube::ParseGroupKind(absl::StripAsciiWhitespace(text)));
  }
  return kinds.empty() ? absl::InvalidArgumentError("names no kind") : absl::OkStatus();
}

}  // namespace

void Options::AddFlags(FlagSet& flags) {
  flags.Section("Descheduling");
  flags.AddNotNegative("--descheduling-interval", interval, "The pause between rounds");
  flags.AddNotNegative("--unschedulable-threshold", threshold,
                       "How long a pod must be unschedulable before its replica is taken back");
  flags.AddEach(
      "--workload-kinds", "KIND.GROUP,...=Deployment.apps",
      [this](const std::string& list) { return AddKinds(list, workload_kinds); },
      "All the kinds to act on, such as Deployment.apps,StatefulSet.apps");
  flags.Add("--dry-run", dry_run, "Log what would be taken back. Write nothing, and take no Lease");

  flags.Section("Karmada's API server");
  api.AddFlags(flags);
  election.AddFlags(flags);

  flags.Section("Estimators");
  flags.Add("--scheduler-estimator-service-prefix", service_prefix,
            "A cluster's estimator is the Service PREFIX-CLUSTER");
  flags.Add("--scheduler-estimator-service-namespace", service_namespace,
            "The namespace of those Services");
  estimator.AddFlags(flags);

  endpoints.AddFlags(flags);
  logs.AddFlags(flags);
}

void Options::Complete() {
  api.Complete();
  endpoints.Complete();
  if (workload_kinds.empty()) workload_kinds = {{"apps", "Deployment"}};
  // A dry run that held the Lease would stop the real descheduler.
  if (dry_run) election.enabled = false;
  // As in Karmada's, so that a command line which works there works here.
  ignores_certificate =
      estimator.UsesTls() && estimator.tls.ca.empty() && !estimator.skip_server_verification;
  if (ignores_certificate) estimator.tls = {};
}

Problems Options::Validate() const {
  Problems problems;
  api.Validate(problems);
  election.Validate(problems);
  kube::RequireName("--scheduler-estimator-service-prefix", service_prefix, problems);
  kube::RequireName("--scheduler-estimator-service-namespace", service_namespace, problems);
  estimator.ValidateWithFiles(problems);
  endpoints.Validate(problems);
  logs.Validate(problems);
  return problems;
}

}  // namespace plimsoll::descheduler
