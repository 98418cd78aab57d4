#include <algorithm>
#include <set>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/filters.h"
#include "estimator_core/rules/scheduling/node_affinity.h"
#include "estimator_core/snapshot/volume_use.h"

namespace plimsoll {
namespace {

constexpr const char* kOldPrefix = "failure-domain.beta.kubernetes.io/";
constexpr const char* kNewPrefix = "topology.kubernetes.io/";

Reason About(const Claim& claim, absl::string_view what) {
  return {"volume", claim.name, absl::StrCat("claim ", Quoted(claim.name), what)};
}

// A node with no zone or region label passes. An old label of the volume's also matches the node's
// new one.
NodeSet NodesInZones(const NodeIndex& index, const Labels& zones) {
  const auto matching = [&](NodeAffinity terms) {
    return NodesMatchingAffinity(index, {.affinity = std::move(terms)});
  };
  NodeSet nodes = index.All();
  for (const auto& [key, joined] : zones) {
    const std::vector<std::string> values = absl::StrSplit(joined, "__");
    nodes.KeepOnly(matching({{{{key, SelectorOperator::kIn, values}}},
                             {{{key, SelectorOperator::kDoesNotExist},
                               {absl::StrReplaceAll(key, {{kOldPrefix, kNewPrefix}}),
                                SelectorOperator::kIn, values}}}}));
  }
  NodeSelectorTerm unlabelled;
  for (const char* prefix : {kOldPrefix, kNewPrefix}) {
    for (const char* name : {"zone", "region"}) {
      unlabelled.on_labels.push_back({absl::StrCat(prefix, name), SelectorOperator::kDoesNotExist});
    }
  }
  nodes.Add(matching({unlabelled}));
  return nodes;
}

void NoteLeftoverClaims(Scene& scene, const AdmittedPod& pod) {
  for (const std::string& prefix : pod.spec.reusable_claim_prefixes) {
    const std::string home = pod.profile.name_space + "/";
    const std::set<std::string>& unused = UnusedClaims(scene.snapshot());
    const auto first = unused.lower_bound(home + prefix);
    if (first == unused.end() || !first->starts_with(home + prefix)) continue;
    scene.not_modelled().push_back(absl::StrCat(
        "claims that new replicas would take over, such as ", Quoted(first->substr(home.size()))));
    return;
  }
}

class VolumeRules {
 public:
  VolumeRules(Scene& scene, Conditions& conditions) : scene_(scene), conditions_(conditions) {}

  void AddShared(const AdmittedPod& pod, const std::string& name, bool claims_may_follow) {
    const Claim* claim = scene_.snapshot().All<Claim>().Find(pod.profile.name_space + "/" + name);
    NoteSetAside(Kind::kPersistentVolumeClaim, pod.profile.name_space, name);
    const auto coming = std::ranges::find(pod.spec.new_claims, name, &Claim::name);
    if (claim == nullptr && (claims_may_follow || coming != pod.spec.new_claims.end())) {
      scene_.not_modelled().push_back(
          absl::StrCat("the volume of claim ", Quoted(name), ", which does not exist yet"));
      if (coming == pod.spec.new_claims.end()) return;
      const auto* storage =
          scene_.snapshot().All<StorageClass>().Find(coming->storage_class.value_or(""));
      if (storage != nullptr) AddProvisioning(*coming, *storage);
      AddSharing(pod, *coming);
    } else if (AddReach(claim, name)) {
      AddSharing(pod, *claim);
    }
  }

  // False if the claim, which may be null, cannot be used.
  bool AddReach(const Claim* claim, const std::string& name) {
    if (claim == nullptr) {
      Lacks(Kind::kPersistentVolumeClaim, name);
    } else if (claim->unusable) {
      Stop(About(*claim, " is being deleted, or has lost its volume"));
    } else {
      claim->bound ? AddBound(*claim) : AddUnbound(*claim);
    }
    return claim != nullptr && !claim->unusable;
  }

  void AddOwn(const Claim& claim) {
    const StorageClass* storage = ClassOf(claim);
    if (storage == nullptr) {
      if (claim.storage_class.value_or("").empty()) NoteExistingVolumes();
      return;
    }
    AddProvisioning(claim, *storage);
    if (!storage->provisioner.empty()) ++conditions_.attachments[storage->provisioner];
    if (!storage->waits_for_pod) {
      scene_.not_modelled().push_back(absl::StrCat("where StorageClass ", Quoted(storage->name),
                                                   " puts volumes, as it does not wait for pods"));
    }
  }

 private:
  void Stop(std::optional<Reason> reason) {
    if (!conditions_.impossible) conditions_.impossible = std::move(reason);
  }

  void Lacks(Kind kind, const std::string& name) {
    Stop(Missing(scene_.snapshot(), kind, "volume", name, scene_.not_modelled()));
  }

  void NoteSetAside(Kind kind, const std::string& name_space, const std::string& name) {
    internal::NoteSetAside(scene_.snapshot(), kind, name_space, name, scene_.not_modelled());
  }

  void NoteExistingVolumes() {
    scene_.not_modelled().emplace_back("which existing volumes new claims would bind to");
  }

  const StorageClass* ClassOf(const Claim& claim) {
    const std::string name = claim.storage_class.value_or("");
    const StorageClass* storage = scene_.snapshot().All<StorageClass>().Find(name);
    if (storage == nullptr && !name.empty()) Lacks(Kind::kStorageClass, name);
    if (!claim.storage_class) {
      NoteIfHidden(scene_.snapshot(), Kind::kStorageClass, scene_.not_modelled());
      NoteSetAside(Kind::kStorageClass, "", "");
    }
    return storage;
  }

  void AddBound(const Claim& claim) {
    const PersistentVolume* volume = scene_.snapshot().All<PersistentVolume>().Find(claim.volume);
    if (volume == nullptr) {
      Lacks(Kind::kPersistentVolume, claim.volume);
      return;
    }
    NodeSet allowed = NodesMatchingAffinity(scene_.index(), {.affinity = volume->node_affinity});
    if (!volume->zones.empty()) allowed.KeepOnly(NodesInZones(scene_.index(), volume->zones));
    conditions_.KeepTo(About(claim, ", whose volume only some nodes can reach"), allowed, scene_);
  }

  void AddUnbound(const Claim& claim) {
    const StorageClass* storage = ClassOf(claim);
    if (storage == nullptr && scene_.snapshot().Hides(Kind::kStorageClass)) return;
    if (storage == nullptr || !storage->waits_for_pod || !claim.volume.empty()) {
      Stop(About(claim, " is not bound yet"));
      return;
    }
    AddProvisioning(claim, *storage);
    if (!claim.selected_node.empty()) {
      const NodeSelectorTerm that_node{.on_name = {{.values = {claim.selected_node}}}};
      conditions_.KeepTo(
          About(claim, ", whose volume is being made for one node"),
          NodesMatchingAffinity(scene_.index(), {.affinity = NodeAffinity{that_node}}), scene_);
    }
    if (claim.sharing == Sharing::kManyNodes) {
      scene_.not_modelled().push_back(
          absl::StrCat("which nodes will reach the volume of claim ", Quoted(claim.name)));
    }
  }

  void AddProvisioning(const Claim& claim, const StorageClass& storage) {
    if (storage.provisioner.empty()) {
      NoteExistingVolumes();
      return;
    }
    NoteIfHidden(scene_.snapshot(), Kind::kCsiDriver, scene_.not_modelled());
    NoteSetAside(Kind::kCsiDriver, "", storage.provisioner);
    const CsiDriver* driver = scene_.snapshot().All<CsiDriver>().Find(storage.provisioner);
    if (driver != nullptr && driver->reports_capacity)
      scene_.not_modelled().push_back("the storage capacity of " + Quoted(driver->name));
    conditions_.KeepTo(
        About(claim,
              absl::StrCat(", outside the topologies of StorageClass ", Quoted(storage.name))),
        NodesMatchingAffinity(scene_.index(), {.affinity = storage.allowed_topologies}), scene_);
  }

  void AddSharing(const AdmittedPod& pod, const Claim& claim) {
    if (claim.sharing == Sharing::kManyNodes) return;
    const bool one_pod = claim.sharing == Sharing::kOnePod;
    DomainRule rule = one_pod
                          ? DomainRule(DomainRule::Type::kAvoid,
                                       About(claim, ", which is ReadWriteOncePod"), scene_.AsOne())
                          : DomainRule(DomainRule::Type::kJoin,
                                       About(claim, ", which is ReadWriteOnce and so on one node"),
                                       scene_.ByNode());
    const auto uses_it = [&](const PodProfile& other) {
      return other.name_space == pod.profile.name_space &&
             std::ranges::count(other.claims, claim.name) > 0;
    };
    if (const PodGroups* groups =
            scene_.snapshot().pods.by_namespace.Find(pod.profile.name_space)) {
      groups->ForEach([&](const PodGroup& group) {
        if (uses_it(*group.profile)) scene_.Count(group, rule);
      });
    }
    scene_.CountNewPods(uses_it, rule);
    rule.open =
        !one_pod && std::ranges::all_of(rule.counts, [](int64_t count) { return count == 0; });
    conditions_.stricter_than_scheduler |= !one_pod;
    conditions_.rules.push_back(std::move(rule));

    NodeSet awaited = scene_.index().None();
    for (const auto& [nominee, slot] : scene_.NomineesAhead(pod.priority)) {
      if (one_pod && uses_it(nominee->profile)) awaited.Insert(slot);
    }
    conditions_.Bar(About(claim, ", which a nominated pod is to use"), std::move(awaited));
  }

  Scene& scene_;
  Conditions& conditions_;
};

}  // namespace

void AddVolumes(Scene& scene, const AdmittedPod& pod, bool claims_may_follow,
                Conditions& conditions) {
  VolumeRules rules(scene, conditions);
  for (const std::string& name : pod.spec.shared_claims) {
    if (!scene.HasStopped()) rules.AddShared(pod, name, claims_may_follow);
  }
  for (const Claim& claim : pod.spec.own_claims) {
    if (!scene.HasStopped()) rules.AddOwn(claim);
  }
  NoteLeftoverClaims(scene, pod);
}

void AddUnsharedClaim(Scene& scene, const std::string& name_space, const std::string& claim,
                      Conditions& conditions) {
  internal::NoteSetAside(scene.snapshot(), Kind::kPersistentVolumeClaim, name_space, claim,
                         scene.not_modelled());
  VolumeRules(scene, conditions)
      .AddReach(scene.snapshot().All<Claim>().Find(name_space + "/" + claim), claim);
}

}  // namespace plimsoll
