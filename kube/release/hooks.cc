#include "kube/release/hooks.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace plimsoll::internal {

std::optional<std::vector<int64_t>> StagesOfHook(const kube::YamlNode& annotations, int position) {
  const absl::string_view of_helm = annotations.TextOf("helm.sh/hook");
  const bool is_helms = !of_helm.empty();
  const absl::string_view events =
      is_helms ? of_helm : annotations.TextOf("argocd.argoproj.io/hook");
  if (events.empty()) return std::nullopt;
  int32_t weight = 0;
  if (!absl::SimpleAtoi(
          annotations.TextOf(is_helms ? "helm.sh/hook-weight" : "argocd.argoproj.io/sync-wave"),
          &weight))
    weight = 0;
  // Both go by weight. Helm runs hooks of one weight in turn, and Argo CD runs them at once.
  constexpr int64_t kWeight = int64_t{1} << 20;
  constexpr int64_t kPhase = int64_t{1} << 60;
  const int64_t order = weight * kWeight + (is_helms ? position : 0);

  std::set<int64_t> stages;
  for (const absl::string_view stated : absl::StrSplit(events, ',')) {
    const std::string event = absl::AsciiStrToLower(absl::StripAsciiWhitespace(stated));
    if (event == "pre-install" || event == "pre-upgrade" || event == "presync")
      stages.insert(order - kPhase);
    if (event == "sync") stages.insert(0);
    if (event == "post-install" || event == "post-upgrade" || event == "postsync")
      stages.insert(order + kPhase);
  }
  return std::vector(stages.begin(), stages.end());
}

}  // namespace plimsoll::internal
