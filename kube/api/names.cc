#include "kube/api/names.h"

#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/model/kind.h"

namespace plimsoll::kube {
namespace {

// With kubectl's short names.
constexpr std::array<std::pair<Kind, const char*>, 8> kKnownKinds = {
    {{Kind::kDeployment, "deploy"},
     {Kind::kStatefulSet, "sts"},
     {Kind::kReplicaSet, "rs"},
     {Kind::kReplicationController, "rc"},
     {Kind::kDaemonSet, "ds"},
     {Kind::kJob, "job"},
     {Kind::kCronJob, "cj"},
     {Kind::kPod, "po"}}};

// Such as v1 or v2beta1.
bool IsVersion(absl::string_view text) {
  return text.size() >= 2 && text[0] == 'v' && absl::ascii_isdigit(text[1]);
}

}  // namespace

absl::StatusOr<GroupKind> ParseGroupKind(absl::string_view text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('.', 1));
  const std::string& kind = parts.first;
  // kubectl also takes a version before the group, as in "deployment.v1.apps" and "pod.v1.".
  const std::pair<std::string, std::string> rest =
      absl::StrSplit(parts.second, absl::MaxSplits('.', 1));
  const bool has_version = IsVersion(rest.first) && rest.first != parts.second;
  const std::string& group = has_version ? rest.second : parts.second;
  const std::string lower = absl::AsciiStrToLower(kind);
  for (const auto& [known, short_name] : kKnownKinds) {
    const KindNames& names = NamesOf(known);
    if ((group.empty() || absl::AsciiStrToLower(group) == names.group) &&
        (lower == short_name || lower == names.plural ||
         lower == absl::AsciiStrToLower(names.kind))) {
      return GroupKind{std::string(names.group), std::string(names.kind)};
    }
  }
  if (IsName(lower) && absl::ascii_isupper(kind[0]) && IsName(group) && !IsVersion(group))
    return GroupKind{group, kind};
  return absl::InvalidArgumentError(absl::StrCat(
      Quoted(text),
      " is not a kind and its group, such as StatefulSet.apps or Rollout.argoproj.io"));
}

bool IsName(const std::string& name) {
  return !name.empty() && absl::ascii_isalnum(name[0]) &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string::npos;
}

void RequireName(absl::string_view flag, const std::string& name, Problems& problems) {
  if (!IsName(name))
    problems.push_back(absl::StrCat(flag, ": ", Quoted(name), " is not a Kubernetes name"));
}

}  // namespace plimsoll::kube
