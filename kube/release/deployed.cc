#include "kube/release/deployed.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/api/json_client.h"
#include "kube/convert/resources.h"
#include "kube/files/bind.h"
#include "kube/kinds/cluster_sources.h"
#include "kube/release/convert.h"
#include "kube/release/custom_kinds.h"
#include "kube/release/template_digest.h"

namespace plimsoll::internal {
namespace {

using kube::ApiJson;
using kube::At;
using kube::CountAt;
using kube::TextAt;

constexpr const char* kSavedKind = "SavedTemplate";
constexpr const char* kAutoscalerKind = "HorizontalPodAutoscaler";

Deployed::Key KeyIn(const ApiJson& object, const std::string& kind, const std::string& name) {
  const std::string name_space = TextAt(object, {"metadata", "namespace"});
  return {kind, name_space.empty() ? "default" : name_space, name};
}

// A status that no controller has written says nothing against it.
bool IsSettled(const std::string& kind, const ApiJson& object) {
  const ApiJson& status = At(object, {"status"});
  // Its observedGeneration is text.
  if (kind == "Rollout.argoproj.io") {
    return At(status, {"stableRS"}) == At(status, {"currentPodHash"}) &&
           CountAt(status, {"updatedReplicas"}).value_or(0) >=
               CountAt(status, {"replicas"}).value_or(0);
  }
  const std::optional<int64_t> observed = CountAt<int64_t>(status, {"observedGeneration"});
  if (!observed) return true;
  if (*observed < CountAt<int64_t>(object, {"metadata", "generation"}).value_or(0)) return false;
  const bool is_daemon = kind == "DaemonSet";
  return CountAt(status, {is_daemon ? "updatedNumberScheduled" : "updatedReplicas"}).value_or(0) >=
         CountAt(status, {is_daemon ? "currentNumberScheduled" : "replicas"}).value_or(0);
}

void AddController(const std::string& kind, const ApiJson& object, Deployed& out) {
  const ApiJson& pod = At(object, {"spec", "template"});
  const Deployed::Key key = KeyIn(object, kind, TextAt(object, {"metadata", "name"}));
  Deployed::Controller& controller = out.controllers[key] = {
      .replicas = CountAt(object, {"spec", "replicas"}).value_or(1),
      .digest = DigestOfTemplate(pod),
      .is_whole = std::ranges::any_of(kube::ItemsAt(pod, {"spec", "containers"}),
                                      [](const ApiJson& each) { return each.contains("image"); }),
      .is_settled = IsSettled(kind, object)};
  controller.restart_time = RestartTimeIn(pod);
  // The API server gives every controller a selector, and a saved snapshot keeps none.
  if (!At(object, {"spec", "selector"}).is_null())
    controller.immutable = DigestsOfImmutableFields(At(object, {"spec"}));
  k8s::PodSpec spec;
  PodResources resources;
  if (kube::BindJson(At(pod, {"spec"}), spec).ok() && !spec.containers().empty() &&
      kube::CheckResourceCount(spec).ok() && kube::ConvertPodResources(spec, resources).ok()) {
    controller.resources = std::move(resources);
  }
  const std::string revision =
      kind == "DaemonSet"
          ? TextAt(object, {"metadata", "annotations", "deprecated.daemonset.template.generation"})
          : TextAt(object, {"status", "updateRevision"});
  // The status may still be of the template before this one.
  const bool is_current = kind == "DaemonSet" || At(object, {"status", "observedGeneration"}) ==
                                                     At(object, {"metadata", "generation"});
  if (!revision.empty() && is_current) out.revisions[key][controller.digest] = revision;
}

// Of a kind whose updates are not played, it only matters that the object is there.
void AddCustom(const kube::GroupKind& type, const kube::YamlNode& body, Deployed& out) {
  const std::string kind = kube::FullNameOf(type);
  const std::string name(body.At("metadata").TextOf("name"));
  const std::string name_space(body.At("metadata").TextOf("namespace"));
  const Deployed::Key key = {kind, name_space.empty() ? "default" : name_space, name};
  Deployed::Controller& controller = out.controllers[key];
  if (!HasKnownController(type) || body.Find("spec") == nullptr) return;
  const ApiJson object = JsonOf(body);
  AddController(kind, object, out);
  if (TextAt(object, {"spec", "workloadRef", "kind"}) == "Deployment")
    controller.template_from = TextAt(object, {"spec", "workloadRef", "name"});
  if (const std::string hash = TextAt(object, {"status", "currentPodHash"}); !hash.empty())
    out.revisions[key][controller.digest] = hash;
  if (type.kind != "DeploymentConfig") return;
  controller.replicas = CountAt(object, {"spec", "replicas"}).value_or(0);
  controller.pods_owner =
      absl::StrCat(name, "-", CountAt(object, {"status", "latestVersion"}).value_or(1));
}

// With the template of its workloadRef, if `all` has that.
Deployed::Controller WithTemplate(const Deployed::Key& key, Deployed::Controller controller,
                                  const Deployed& all) {
  const auto source =
      all.controllers.find({"Deployment", std::get<1>(key), controller.template_from});
  if (controller.template_from.empty() || source == all.controllers.end()) return controller;
  controller.digest = source->second.digest;
  controller.restart_time = source->second.restart_time;
  controller.is_whole = source->second.is_whole;
  controller.resources = source->second.resources;
  return controller;
}

void AddReplicaSet(const ApiJson& object, Deployed& out) {
  if (CountAt(object, {"spec", "replicas"}) == 0) return;
  for (const ApiJson& owner : kube::ItemsAt(object, {"metadata", "ownerReferences"})) {
    if (TextAt(owner, {"kind"}) != "Deployment") continue;
    const ApiJson& pod = At(object, {"spec", "template"});
    out.revisions[KeyIn(object, "Deployment", TextAt(owner, {"name"}))][DigestOfTemplate(pod)] =
        TextAt(pod, {"metadata", "labels", "pod-template-hash"});
  }
}

ReleasedWorkload::ReplicaRange RangeIn(const ApiJson& spec) {
  return {CountAt(spec, {"minReplicas"}).value_or(1),
          CountAt(spec, {"maxReplicas"}).value_or(INT32_MAX)};
}

// "" if none does.
std::string FieldThatDiffers(FieldDigests stated, FieldDigests running) {
  // Without a selector, the manifest is no whole one, and says nothing of the rest either.
  if (!stated.contains("selector")) return "";
  for (const char* field : kImmutableFields) {
    if (stated[field] != running[field]) return absl::StrCat("spec.", field);
  }
  return "";
}

// It comes after the object that it is about.
void AddSaved(const ApiJson& object, Deployed& out) {
  const Deployed::Key key =
      KeyIn(object, TextAt(object, {"of"}), TextAt(object, {"metadata", "name"}));
  Deployed::Controller& controller = out.controllers[key];
  controller.digest = TextAt(object, {"digest"});
  controller.is_whole = !controller.digest.empty();
  controller.replicas = CountAt(object, {"replicas"}).value_or(controller.replicas);
  controller.pods_owner = TextAt(object, {"podsOwner"});
  controller.is_settled = At(object, {"settled"}) == true;
  controller.restart_time = TextAt(object, {"restartedAt"});
  if (At(object, {"immutable"}).is_object()) {
    controller.immutable.emplace();
    for (const char* field : kImmutableFields) {
      if (std::string digest = TextAt(object, {"immutable", field}); !digest.empty())
        (*controller.immutable)[field] = std::move(digest);
    }
  }
  out.revisions[key].clear();
  for (const ApiJson& each : kube::ItemsAt(object, {"revisions"}))
    out.revisions[key][TextAt(each, {"digest"})] = TextAt(each, {"label"});
  const ApiJson& autoscaler = At(object, {"autoscaler"});
  if (autoscaler.is_object()) out.autoscalers[key] = RangeIn(autoscaler);
  out.hides_autoscalers |= autoscaler == "unknown";
}

}  // namespace

void Deployed::Add(const kube::Manifest& manifest) {
  if (manifest.group == "plimsoll" && manifest.kind == kube::kSavedWorkloadKind) {
    const kube::YamlNode& of = manifest.body.At("of");
    return AddCustom({std::string(of.TextOf("group")), std::string(of.TextOf("kind"))},
                     manifest.body, *this);
  }
  if (absl::StrContains(manifest.group, '.') && manifest.body.Find("spec") != nullptr &&
      !FindKind(manifest.group, manifest.kind))
    return AddCustom({manifest.group, manifest.kind}, manifest.body, *this);
  const bool is_of_use = manifest.group == "apps" ||
                         (manifest.group == "autoscaling" && manifest.kind == kAutoscalerKind) ||
                         (manifest.group == "plimsoll" && manifest.kind == kSavedKind);
  // A Deployment keeps ten old ReplicaSets, which have no pods.
  const bool is_spent =
      manifest.kind == "ReplicaSet" && manifest.body.At("spec").TextOf("replicas") == "0";
  if (is_of_use && !is_spent) Add(manifest.kind, JsonOf(manifest.body));
}

void Deployed::Add(const std::string& kind, const ApiJson& object) {
  if (kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet")
    AddController(kind, object, *this);
  if (kind == "ReplicaSet") AddReplicaSet(object, *this);
  if (kind == kSavedKind) AddSaved(object, *this);
  if (kind != kAutoscalerKind) return;
  const ApiJson& target = At(object, {"spec", "scaleTargetRef"});
  autoscalers[KeyIn(object, KindOf(TextAt(target, {"apiVersion"}), TextAt(target, {"kind"})),
                    TextAt(target, {"name"}))] = RangeIn(At(object, {"spec"}));
}

std::vector<kube::Json> Deployed::ToManifests() const {
  std::vector<kube::Json> manifests;
  for (const auto& [key, stated] : controllers) {
    const Controller controller = WithTemplate(key, stated, *this);
    if (!controller.is_whole) continue;
    const auto& [kind, name_space, name] = key;
    kube::Json& saved =
        manifests.emplace_back(kube::Json{{"apiVersion", "plimsoll/v1"},
                                          {"kind", kSavedKind},
                                          {"metadata", {{"name", name}, {"namespace", name_space}}},
                                          {"of", kind},
                                          {"digest", controller.digest},
                                          {"settled", controller.is_settled}});
    // The snapshot has no such object to say these.
    if (absl::StrContains(kind, '.')) saved["replicas"] = controller.replicas;
    if (!controller.pods_owner.empty()) saved["podsOwner"] = controller.pods_owner;
    if (!controller.restart_time.empty()) saved["restartedAt"] = controller.restart_time;
    if (controller.immutable) saved["immutable"] = *controller.immutable;
    if (const auto known = revisions.find(key);
        known != revisions.end() && !controller.is_settled) {
      for (const auto& [digest, label] : known->second)
        saved["revisions"].push_back({{"digest", digest}, {"label", label}});
    }
    if (const auto range = autoscalers.find(key); range != autoscalers.end()) {
      saved["autoscaler"] = {{"minReplicas", range->second.min},
                             {"maxReplicas", range->second.max}};
    } else if (hides_autoscalers) {
      saved["autoscaler"] = "unknown";
    }
  }
  return manifests;
}

void Deployed::Describe(const Stated& stated, ReleasedWorkload& workload) const {
  const std::string& digest = stated.digest;
  const Key key = {KindOf(workload), workload.name_space,
                   workload.custom ? workload.custom->name : workload.name};
  if (const auto range = autoscalers.find(key); range != autoscalers.end() && !workload.autoscaler)
    workload.autoscaler = range->second;
  Deployed looked_up;
  const bool is_looked_up = workload.custom && live;
  if (is_looked_up) {
    CustomObject& custom = *workload.custom;
    const absl::StatusOr<kube::KeptObject> object =
        live->Get({custom.group, custom.kind}, workload.name_space, custom.name);
    if (object.ok()) looked_up.Add(object->manifest());
    if (!absl::IsNotFound(object.status()))
      custom.lookup_error = std::string(object.status().message());
  }
  const Deployed& source = is_looked_up ? looked_up : *this;
  const auto found = source.controllers.find(key);
  if (found == source.controllers.end()) return;
  const Controller controller = WithTemplate(key, found->second, *this);
  RunningWorkload& running =
      workload.running.emplace(RunningWorkload{.replicas = controller.replicas,
                                               .is_settled = controller.is_settled,
                                               .resources = controller.resources,
                                               .pods_owner = controller.pods_owner});
  if (stated.immutable && controller.immutable)
    running.changed_immutable_field = FieldThatDiffers(*stated.immutable, *controller.immutable);
  if (controller.is_whole && controller.digest == digest && !stated.restart_time.empty() &&
      stated.restart_time != controller.restart_time) {
    running.has_same_template = false;
    return;
  }
  if (controller.is_whole || (controller.digest == digest && !digest.empty()))
    running.has_same_template = controller.digest == digest;
  if (const auto known = source.revisions.find(key);
      known != source.revisions.end() && known->second.contains(digest))
    running.same_revision = known->second.at(digest);
}

absl::StatusOr<std::shared_ptr<const Deployed>> ReadDeployed(
    const kube::Connection& connection, kube::RateLimiter limiter,
    const std::set<std::string>& namespaces, ShouldStop should_stop) {
  // For more, one list of each kind is quicker than the rate limit lets many go.
  constexpr size_t kMostNamespacesOneByOne = 4;
  const auto api = std::make_shared<kube::JsonClient>(connection, limiter, absl::Seconds(20));
  Deployed deployed{.live = std::make_shared<kube::LiveObjects>(api)};
  const auto list = [&](const char* api_version, const std::string& kind) {
    const bool lists_all = namespaces.empty() || namespaces.size() > kMostNamespacesOneByOne;
    const std::string plural = absl::AsciiStrToLower(kind) + "s";
    for (const std::string& name_space : lists_all ? std::set<std::string>{""} : namespaces) {
      const absl::Status status = api->List(
          kube::CollectionPath(api_version, name_space, plural), "", [&](const ApiJson& item) {
            if (namespaces.empty() || namespaces.contains(TextAt(item, {"metadata", "namespace"})))
              deployed.Add(kind, item);
            return should_stop() ? OutOfTime() : absl::OkStatus();
          });
      const bool is_hidden = absl::IsPermissionDenied(status) || absl::IsNotFound(status);
      if (!status.ok() && !is_hidden) return WithContext("cannot list " + plural, status);
      deployed.hides_autoscalers |= absl::IsPermissionDenied(status) && kind == kAutoscalerKind;
    }
    return absl::OkStatus();
  };
  for (const char* kind : {"Deployment", "StatefulSet", "DaemonSet"})
    PLIMSOLL_RETURN_IF_ERROR(list("apps/v1", kind));
  PLIMSOLL_RETURN_IF_ERROR(list("autoscaling/v1", kAutoscalerKind));
  const auto is_rolling = [](const auto& each) {
    return std::get<0>(each.first) == "Deployment" && !each.second.is_settled;
  };
  if (std::ranges::any_of(deployed.controllers, is_rolling))
    PLIMSOLL_RETURN_IF_ERROR(list("apps/v1", "ReplicaSet"));
  return std::make_shared<const Deployed>(std::move(deployed));
}

}  // namespace plimsoll::internal
