#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/autoscaler/providers/capi_names.h"
#include "client/autoscaler/providers/cluster_api.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::autoscaler {

absl::StatusOr<GroupFilter> GroupFilter::Parse(absl::string_view text) {
  const auto wrong = [whole = text] {
    return absl::InvalidArgumentError(
        Quoted(whole) + " is not like clusterapi:namespace=NAME,clusterName=NAME,LABEL=VALUE");
  };
  if (!absl::ConsumePrefix(&text, "clusterapi:")) return wrong();
  GroupFilter filter;
  for (const absl::string_view term : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    const std::vector<std::string> parts = absl::StrSplit(absl::StripAsciiWhitespace(term), '=');
    if (parts.size() != 2 || parts[0].empty()) return wrong();
    if (parts[0] == "namespace") {
      filter.name_space = parts[1];
    } else if (parts[0] == "clusterName") {
      filter.cluster = parts[1];
    } else {
      filter.labels[parts[0]] = parts[1];
    }
  }
  return filter;
}

std::string ClusterOf(const kube::ApiJson& scalable) {
  const std::string name = kube::TextAt(scalable, {"spec", "clusterName"});
  return name.empty()
             ? kube::TextAt(scalable, {"metadata", "labels", CapiKey("cluster-name").c_str()})
             : name;
}

bool GroupFilter::Matches(const kube::ApiJson& scalable) const {
  const kube::ApiJson& own_labels = kube::At(scalable, {"metadata", "labels"});

  return (name_space.empty() || name_space == kube::TextAt(scalable, {"metadata", "namespace"})) &&
         (cluster.empty() || cluster == ClusterOf(scalable)) &&
         std::ranges::all_of(labels, [&](const auto& label) {
           return kube::At(own_labels, {label.first.c_str()}) == label.second;
         });
}

}  // namespace plimsoll::autoscaler
