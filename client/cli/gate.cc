#include "client/cli/gate.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "client/cli/terminal.h"
#include "kube/convert/pod_template.h"

namespace plimsoll::cli {
namespace {

std::atomic<bool> doubts_dump = false;

}  // namespace

void DoubtDump(const std::string& warning) {
  Warn(warning);
  doubts_dump = true;
}

void Gate::Add(const kube::Remarks& remarks) {
  for (const auto& [weight, text] : remarks) {
    Warn(text);
    omits_pods_ |= weight == kube::Remark::Weight::kOmission;
    doubts_input_ |= weight != kube::Remark::Weight::kNote;
  }
}

void Gate::Add(const std::string& about, bool is_exact,
               const google::protobuf::RepeatedPtrField<std::string>& not_modelled) {
  if (is_exact) return;
  if (ignores_devices_.empty() && std::ranges::count(not_modelled, kube::kDeviceClaims) > 0)
    ignores_devices_ = about;
  inexact_.push_back(absl::StrCat(about, " is not exact, as it ",
                                  not_modelled.empty()
                                      ? "depends on where the scheduler puts the pods"
                                      : "leaves out: " + absl::StrJoin(not_modelled, "; ")));
}

void Gate::Add(const v1::Freshness& freshness, const std::string& cluster) {
  if (!freshness.stale()) return;
  doubts_input_ = true;
  Warn(absl::StrCat("the estimator has been out of contact with ",
                    cluster.empty() ? "the cluster" : cluster, " for ",
                    absl::FormatDuration(absl::Seconds(std::floor(freshness.age_seconds()))),
                    ", and answers from before then"));
}

int Gate::ExitCode(const std::string& shortfall) const {
  if (requires_count_ || is_strict_) std::ranges::for_each(inexact_, Warn);
  if (!shortfall.empty()) std::cerr << shortfall << "\n";
  if (requires_count_ && omits_pods_)
    return Fail("the files make pods that are not counted, so the check cannot be made");
  if (is_strict_ && (doubts_dump || doubts_input_ || !inexact_.empty()))
    return Fail("--strict: the answer is not exact; see the warnings");
  // Devices can only lower a count, so too few is certain.
  if (!shortfall.empty()) return kExitTooFew;
  if (requires_count_ && !ignores_devices_.empty())
    return Fail(ignores_devices_ + " ignores the pod's device claims, so the check cannot be made");
  return 0;
}

}  // namespace plimsoll::cli
