#include "kube/kinds/object_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/request_limits.h"
#include "kube/files/check_fields.h"

namespace plimsoll::kube {
namespace {

// "minReplicas" is two letters from "maxReplicas", and no slip for it.
bool IsSlipFor(absl::string_view written, absl::string_view meant) {
  const auto is_bound = [](absl::string_view key) {
    return absl::StartsWith(key, "min") || absl::StartsWith(key, "max");
  };
  return LooksLike(written, meant) &&
         (!is_bound(written) || !is_bound(meant) || written.substr(0, 3) == meant.substr(0, 3));
}

}  // namespace

ObjectReader::ObjectReader(const KeptObject& object, const KindEntry& entry, const KindTable& table,
                           ObjectSource& others)
    : FieldReader(object.manifest().Title(), /*is_applied=*/!object.file.empty()),
      out{.type = object.type,
          .name_space = object.name_space,
          .name = object.name,
          .unit = entry.unit,
          .is_whole = !entry.replicas,
          .scaled_role = entry.scaled_role,
          .estimate = entry.estimate,
          .is_from_file = !object.file.empty()},
      object_(object),
      entry_(entry),
      table_(table),
      others_(others) {
  out.is_helm_test =
      absl::StartsWith(root()["metadata.annotations"].Key("helm.sh/hook").text(), "test");
  if (entry.replicas) out.replicas = Limited(base(), CountBy(*entry.replicas, base(), ""));
}

Field ObjectReader::Follow(const Field& from, absl::string_view path) {
  if (path.empty()) return from[path];
  Field field = from;
  for (const absl::string_view key : absl::StrSplit(path, '.')) {
    if (field.is_set() && !field.is_mapping()) Fail(field, "must be a mapping");
    const YamlNode& mapping = field.node();
    if (is_applied() && mapping.repeated != nullptr && mapping.repeated->first == key)
      Tell(Remark::Weight::kNote, field.Key(key),
           "appears twice; as in kubectl, the later one counts");
    const auto* slip = std::ranges::find_if(
        mapping.fields, [&](const YamlNode::Field& each) { return IsSlipFor(each.first, key); });
    if (is_applied() && mapping.Find(key) == nullptr && slip != mapping.fields.end()) {
      const std::string question = absl::StrCat("is not read; did you mean ", key, "?");
      // A user's kind may well have both keys.
      if (entry_.is_built_in) Fail(field.Key(slip->first), question);
      Tell(Remark::Weight::kDoubt, field.Key(slip->first), question);
    }
    field = field.Key(key);
  }
  return field;
}

int32_t ObjectReader::Limited(const Field& field, int64_t pods) {
  if (pods <= static_cast<int64_t>(kMaxPlannedPods)) return static_cast<int32_t>(pods);
  Fail(field, absl::StrCat("asks for ", pods, " pods, and the limit is ", kMaxPlannedPods));
  return 1;
}

int64_t ObjectReader::CountBy(const CountRule& rule, const Field& from, const std::string& role) {
  int64_t product = 1;
  for (const CountFactor& factor : rule) {
    const auto own = factor.default_for.find(role);
    const std::optional<int64_t> by_default =
        own != factor.default_for.end() ? own->second : factor.by_default;
    const Field field = Follow(from, factor.path);
    int64_t number = Count(by_default ? field : Required(field), by_default.value_or(0));
    number = std::max(number, Count(Follow(from, factor.at_least), 0));
    number = std::min(number, Count(Follow(from, factor.at_most), number));
    if (number < factor.minus) Fail(field, absl::StrCat("must be at least ", factor.minus));
    product = Limited(field, product * std::max<int64_t>(number - factor.minus, 0));
  }
  return product;
}

void ObjectReader::ReadTemplate(const Field& field, Part& part) {
  Into(Required(field), *part.workload.mutable_pod_template());
  part.written = {object_.body, &field.node()};
  PodTemplate converted;
  // The estimator checks this too, but cannot say where in the file the fault is.
  Take(InManifest(
      object_.manifest(),
      Within(field.path(), ConvertPodTemplate(part.workload.pod_template(), converted))));
}

void ObjectReader::NoteWhatIsSet(const std::map<std::string, std::string>& by_path,
                                 const Field& from) {
  for (const auto& [path, what] : by_path) {
    const Field field = from[path];
    const bool is_empty_list = field.is_list() && field.node().items.empty();
    if (field.is_set() && !is_empty_list && field.text() != "false") not_modelled.insert(what);
  }
}

void ObjectReader::AddPart(const PodsEntry& pods, const Field& from, std::string role) {
  if (const std::string own = Text(from[pods.role_from]); !own.empty()) role = own;
  Part& part = out.parts.emplace_back(Part{.role = role});
  k8s::PodTemplateSpec& pod = *part.workload.mutable_pod_template();
  for (const std::string& path : pods.templates) {
    const Field field = Follow(from, path);
    if (!field.is_set() && &path != &pods.templates.back()) continue;
    ReadTemplate(field, part);
    break;
  }
  if (!pods.resources.empty()) {
    k8s::Container& container = *pod.mutable_spec()->add_containers();
    container.set_name("main");
    Into(Follow(from, pods.resources), *container.mutable_resources());
  }
  Append(Follow(from, pods.claim_templates), *part.workload.mutable_volume_claim_templates());
  const int64_t count = CountBy(pods.count, from, role);
  part.workload.set_replicas(Truth(from[pods.unless]) ? 0 : static_cast<int32_t>(count));
  for (const auto& [key, text] : pods.labels) {
    part.identity[key] = absl::StrReplaceAll(
        text,
        {{"{name}", out.name}, {"{role}", role}, {"{lowerRole}", absl::AsciiStrToLower(role)}});
    (*pod.mutable_metadata()->mutable_labels())[key] = part.identity[key];
  }
  if (pods.labels.empty() && spec()["selector.matchLabels"].is_mapping())
    part.identity = Texts(spec()["selector.matchLabels"]);
  NoteWhatIsSet(pods.not_modelled, from);
}

std::vector<Field> ObjectReader::ReadParts() {
  const Field start = Required(Follow(root(), entry_.under));
  std::vector<Field> places;
  for (const PodsEntry& pods : entry_.pods) {
    std::vector<std::pair<std::string, Field>> found;
    if (pods.each.empty()) {
      const Field from = pods.at.empty() ? start : Follow(start, pods.at);
      if (from.is_set()) found.emplace_back(pods.role, from);
    } else if (const Field all = Follow(start, pods.each); all.is_mapping()) {
      found = Entries(all);
    } else {
      for (const Field& item : Items(all)) found.emplace_back(pods.role, item);
    }
    Take(InManifest(object_.manifest(),
                    CheckLimit(start[pods.each].path(), found.size(), kMaxPlannedWorkloads)));
    for (const auto& [role, from] : found) {
      if (!status().ok()) return places;
      const bool needs_role = role.empty() && (entry_.pods.size() > 1 || !pods.each.empty());
      AddPart(pods, from, needs_role ? absl::StrCat(out.parts.size()) : role);
      places.push_back(from);
    }
  }
  NoteWhatIsSet(entry_.not_modelled, start);
  return places;
}

void ObjectReader::FailToFollow(const Field& reference, absl::string_view problem) {
  FieldReader about(object_.manifest().Title(), is_applied());
  about.Fail(reference, problem);
  Take(absl::FailedPreconditionError(about.status().message()));
}

std::optional<KeptObject> ObjectReader::Referred(const Field& reference, const GroupKind& type,
                                                 bool is_namespaced) {
  const std::string name = Text(Required(Follow(reference, "name")));
  if (name.empty()) Fail(reference["name"], "must not be empty");
  if (!status().ok()) return std::nullopt;
  absl::StatusOr<KeptObject> found = others_.Get(type, is_namespaced ? out.name_space : "", name);
  if (found.ok()) return *std::move(found);
  FailToFollow(reference, absl::IsNotFound(found.status())
                              ? std::string(found.status().message())
                              : absl::StrCat("cannot look for ", type.kind, " ", Quoted(name), ": ",
                                             found.status().message()));
  return std::nullopt;
}

void ObjectReader::TakeFrom(const ObjectReader& other) {
  const std::string& file = other.object_.file;
  Take(file.empty() || file == object_.file ? other.status() : WithContext(file, other.status()));
  not_modelled.insert(other.not_modelled.begin(), other.not_modelled.end());
}

}  // namespace plimsoll::kube
