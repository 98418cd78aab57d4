#include "kube/kinds/kinds_file.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/model/kind.h"
#include "kube/files/check_fields.h"
#include "kube/files/scalars.h"
#include "kube/kinds/field_reader.h"

namespace plimsoll::kube {
namespace {

constexpr size_t kMostKinds = 1'000;

class KindsReader : public FieldReader {
 public:
  void Document(const Field& document, std::vector<KindEntry>& out) {
    if (document["kind"].text() != "WorkloadKinds" || !document["apiVersion"].is_set())
      Fail(document, "expected apiVersion: plimsoll/v1 and kind: WorkloadKinds");
    if (document["apiVersion"].text() != "plimsoll/v1")
      Fail(document["apiVersion"], "must be plimsoll/v1; is the file for a newer Plimsoll?");
    Keys(document, {"apiVersion", "kind", "kinds"});
    for (const Field& item : Items(document["kinds"])) {
      if (out.size() >= kMostKinds)
        return Fail(item, absl::StrCat("is past the limit of ", kMostKinds, " kinds"));
      KindEntry entry = Entry(item);
      if (std::ranges::count(out, entry.type, &KindEntry::type) > 0)
        Fail(item, FullNameOf(entry.type) + " is described twice");
      out.push_back(std::move(entry));
    }
  }

 private:
  // An unknown key is most likely a slip, and to pass over it would change the count.
  void Keys(const Field& value, absl::Span<const absl::string_view> known) {
    const std::string all = absl::StrJoin(known, ", ");
    if (!value.is_mapping()) return Fail(value, "must be a mapping, with keys of " + all);
    for (const auto& entry : Entries(value)) {
      const absl::string_view key = entry.first;
      if (std::ranges::count(known, key) > 0) continue;
      const auto* meant =
          std::ranges::find_if(known, [&](absl::string_view each) { return LooksLike(key, each); });
      Fail(entry.second, meant != known.end()
                             ? absl::StrCat("is no key; did you mean ", *meant, "?")
                             : "is no key; there are " + all);
    }
    Take(value.node().RequireDistinctKeys());
  }

  std::string Path(const Field& value) {
    std::string path = Text(value);
    if (value.is_set() && (absl::StrContains("." + path + ".", "..") ||
                           path.find_first_of("[]{}$* ") != std::string::npos))
      Fail(value,
           "must be keys with dots between them, such as worker.template; `each` reads lists");
    return path;
  }

  std::vector<Field> OneOrMore(const Field& value) {
    return value.is_list() || !value.is_set() ? Items(value) : std::vector<Field>{value};
  }

  CountFactor Factor(const Field& value) {
    if (!value.is_mapping()) {
      if (value.is_set() && !NumberIn(value.text())) return {.path = Path(value)};
      return {.by_default = Count(Required(value), 0)};
    }
    Keys(value, {"path", "default", "defaultFor", "atLeast", "atMost", "minus"});
    CountFactor factor{.path = Path(Required(value["path"])),
                       .at_least = Path(value["atLeast"]),
                       .at_most = Path(value["atMost"]),
                       .minus = Count(value["minus"], 0)};
    if (value["default"].is_set()) factor.by_default = Count(value["default"], 0);
    for (const auto& [role, number] : Entries(value["defaultFor"]))
      factor.default_for[role] = Count(Required(number), 0);
    return factor;
  }

  CountRule Rule(const Field& value) {
    CountRule rule;
    for (const Field& factor : OneOrMore(value)) rule.push_back(Factor(factor));
    return rule;
  }

  PodsEntry Pods(const Field& value, bool has_estimate) {
    Keys(value, {"role", "each", "at", "roleFrom", "template", "resources", "claimTemplates",
                 "count", "unless", "labels", "notModelled"});
    PodsEntry pods{.role = Text(value["role"]),
                   .each = Path(value["each"]),
                   .at = Path(value["at"]),
                   .role_from = Path(value["roleFrom"]),
                   .resources = Path(value["resources"]),
                   .claim_templates = Path(value["claimTemplates"]),
                   .count = Rule(value["count"]),
                   .unless = Path(value["unless"]),
                   .labels = Texts(value["labels"]),
                   .not_modelled = Texts(value["notModelled"])};
    for (const Field& path : OneOrMore(value["template"]))
      pods.templates.push_back(Path(Required(path)));
    if (!pods.each.empty() && !pods.at.empty()) Fail(value, "choose one of each and at");
    if (!pods.templates.empty() && !pods.resources.empty())
      Fail(value, "choose one of template and resources");
    if (pods.templates.empty() && !has_estimate)
      Fail(value, "needs a template, unless its kind has an estimate");
    if (pods.templates.empty() && pods.resources.empty() && pods.labels.empty())
      Fail(value, "needs a template, resources, or labels that find a running pod");
    for (const auto& [key, text] : pods.labels) {
      const std::string rest =
          absl::StrReplaceAll(text, {{"{name}", ""}, {"{role}", ""}, {"{lowerRole}", ""}});
      if (absl::StrContains(rest, '{'))
        Fail(value["labels"].Key(key), "may hold only {name}, {role} and {lowerRole}");
    }
    return pods;
  }

  GroupKind Type(const Field& value) {
    GroupKind type{Text(Required(value["group"])), Text(Required(value["kind"]))};
    if (!IsName(type.group) || !absl::StrContains(type.group, '.'))
      Fail(value["group"], "must be an API group without its version, such as example.com");
    if (!IsName(absl::AsciiStrToLower(type.kind)) || !absl::ascii_isupper(type.kind[0]) ||
        absl::StrContains(type.kind, '.'))
      Fail(value["kind"], "must be a kind as a manifest has it, such as Trainer");
    if (FindKind(type.group, type.kind)) Fail(value["kind"], "is one of Kubernetes' own");
    return type;
  }

  KindEntry Entry(const Field& value) {
    Keys(value, {"group", "kind", "names", "under", "replicas", "unit", "scaledRole", "estimate",
                 "pods", "notModelled"});
    KindEntry entry{.type = Type(value),
                    .unit = Text(value["unit"]),
                    .scaled_role = Text(value["scaledRole"]),
                    .estimate = Text(value["estimate"]),
                    .not_modelled = Texts(value["notModelled"])};
    for (const Field& name : OneOrMore(value["names"]))
      entry.names.push_back(absl::AsciiStrToLower(Text(name)));
    if (value["under"].is_set()) entry.under = Path(value["under"]);
    if (value["replicas"].is_set()) entry.replicas = Rule(value["replicas"]);
    for (const Field& pods : Items(value["pods"]))
      entry.pods.push_back(Pods(pods, !entry.estimate.empty()));
    if (entry.pods.empty()) Fail(value["pods"], "is missing");
    const bool is_one_pod =
        entry.pods.size() == 1 && entry.pods[0].each.empty() && entry.pods[0].count.empty();
    if (entry.unit.empty() && !entry.replicas) entry.unit = entry.type.kind;
    if (entry.unit.empty() && !is_one_pod) entry.unit = "group";
    return entry;
  }
};

}  // namespace

absl::Status ReadKindsDocument(const YamlNode& document, std::vector<KindEntry>& out) {
  KindsReader reader;
  reader.Document(Field(document), out);
  return reader.status();
}

}  // namespace plimsoll::kube
