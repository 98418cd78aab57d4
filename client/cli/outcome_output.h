// Prints what the answers to several what-if questions have in common.
#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "kube/files/documents.h"
#include "proto/plimsoll/v1/outcome.pb.h"
#include "support/flags/flag_set.h"
#include "support/log.h"

namespace plimsoll::cli {

using Suggestions = google::protobuf::RepeatedPtrField<v1::Suggestion>;

struct SuggestOption {
  absl::Duration time = absl::Seconds(1);

  void AddFlag(FlagSet& flags) {
    flags.AddNotNegative("--suggest-time", time,
                         "How long to look for changes that would help. 0 for none");
  }
  double seconds() const { return absl::ToDoubleSeconds(time); }
};

// Such as "Deployment shop/web", for any row that has a kind, a namespace and a name.
std::string WorkloadTitle(const auto& row) {
  return Printable(absl::StrCat(row.kind(), " ", row.namespace_(), "/", row.name()));
}
kube::Json WorkloadEntry(const auto& row) {
  return {{"kind", row.kind()}, {"namespace", row.namespace_()}, {"name", row.name()}};
}

kube::Json WithReason(kube::Json entry, const v1::Reason& reason);

// A paragraph that starts with an empty line, or "" if there is nothing to say. `whom` may be
// empty.
std::string SuggestionsAsText(const std::string& whom, const Suggestions& suggestions);
std::string VictimsAsText(const v1::Victims& victims);
// One line, or "" if it is exact.
std::string ExactnessAsText(bool is_exact,
                            const google::protobuf::RepeatedPtrField<std::string>& not_modelled);

kube::Json SuggestionsAsDocument(const Suggestions& suggestions);
// The keys `victimPods`, `victimsReplaced`, `victims` and `brokenBudgets`.
kube::Json VictimsAsDocument(const v1::Victims& victims);

}  // namespace plimsoll::cli
