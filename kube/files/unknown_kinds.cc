#include "kube/files/unknown_kinds.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "kube/files/check_fields.h"
#include "kube/watch/kind_collection.h"

namespace plimsoll::kube {
namespace {

bool AnyField(const YamlNode& tree,
              absl::FunctionRef<bool(absl::string_view, const YamlNode&)> passes) {
  return std::ranges::any_of(tree.items,
                             [&](const YamlNode* item) { return AnyField(*item, passes); }) ||
         std::ranges::any_of(tree.fields, [&](const YamlNode::Field& field) {
           return passes(field.first, *field.second) || AnyField(*field.second, passes);
         });
}

// These describe pods, and make none.
bool IsAboutOtherPods(const Manifest& manifest) {
  const auto in = [&](absl::string_view domain) {
    return absl::EndsWith("." + manifest.group, absl::StrCat(".", domain));
  };
  return (manifest.group.empty() && manifest.kind == "PodTemplate") || in("apiextensions.k8s.io") ||
         in("metrics.k8s.io") || in("kyverno.io") || in("gatekeeper.sh");
}

}  // namespace

std::optional<Kind> NearMissOf(const Manifest& manifest, absl::Span<const Kind> kinds) {
  if (FindKind(manifest.group, manifest.kind)) return std::nullopt;
  for (const Kind kind : kinds) {
    const KindNames& names = NamesOf(kind);
    // A custom kind's group has a dot, and it may have any name.
    if (absl::StrContains(manifest.group, '.') && manifest.group != names.group) continue;
    if (LooksLike(manifest.kind, names.kind) || absl::EqualsIgnoreCase(manifest.kind, names.plural))
      return kind;
  }
  return std::nullopt;
}

std::string Suggest(Kind kind) {
  return absl::StrCat("did you mean kind: ", NamesOf(kind).kind,
                      " with apiVersion: ", ApiVersionOf(kind), "?");
}

bool HoldsPodTemplate(const Manifest& manifest) {
  const auto is_container = [](const YamlNode* value) {
    return !value->TextOf("name").empty() || !value->TextOf("image").empty() ||
           value->Find("resources") != nullptr;
  };
  return !IsAboutOtherPods(manifest) &&
         AnyField(manifest.body, [&](absl::string_view key, const YamlNode& value) {
           return key == "containers" ? std::ranges::any_of(value.items, is_container)
                                      : key == "container" && !value.TextOf("image").empty();
         });
}

bool MayMakePods(const Manifest& manifest) {
  return absl::StrContains(manifest.group, '.') && !IsAboutOtherPods(manifest) &&
         AnyField(manifest.body.At("spec"), [](absl::string_view key, const YamlNode& value) {
           if (key == "requests" || key == "limits")
             return !value.TextOf("cpu").empty() || !value.TextOf("memory").empty();
           return (key == "replicas" || key == "replicaCount" || key == "instances") &&
                  value.type == YamlNode::Type::kScalar;
         });
}

}  // namespace plimsoll::kube
