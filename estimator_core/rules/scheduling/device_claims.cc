#include "estimator_core/rules/scheduling/device_claims.h"

#include <algorithm>

#include "estimator_core/rules/admission/device_claims.h"
#include "estimator_core/rules/missing.h"

namespace plimsoll::internal {
namespace {

WantedClaim ClaimForResource(const std::string& resource, const DeviceClass& device_class,
                             int64_t count) {
  return {
      .devices = {.requests = {{resource, {{.device_class = device_class.name, .count = count}}}}},
      .extended_resource = resource};
}

class ClaimFinder {
 public:
  ClaimFinder(RuleContext& context, const AdmittedPod& pod, Constraints& out)
      : context_(context), snapshot_(context.snapshot()), pod_(pod), out_(out) {}

  void AddFromTemplate(const std::string& name) {
    const ResourceClaimTemplate* found =
        FindClaimTemplate(snapshot_, name_space(), pod_.spec, name);
    found != nullptr ? Add({found->devices}) : NoteMissing(Kind::kResourceClaimTemplate, name);
  }

  void AddShared(const std::string& name) {
    const ResourceClaim* claim = FindResourceClaim(snapshot_, name_space(), pod_.spec, name);
    const std::string key = absl::StrCat(name_space(), "/", name);
    if (claim == nullptr) {
      NoteMissing(Kind::kResourceClaim, name);
      return;
    }
    const auto about = [&](absl::string_view what) {
      return Reason{"device", name, absl::StrCat("ResourceClaim ", Quoted(name), what)};
    };
    if (claim->is_unreadable) out_.Forbid(about(" cannot be read"));
    if (claim->is_terminating) out_.Forbid(about(" is being deleted"));
    if (claim->devices.requests.empty() && !claim->results.empty())
      out_.Forbid(Unplannable("sharing a ResourceClaim that was made for one pod"));
    if (std::ranges::count(claims_, key, &WantedClaim::shared) > 0) return;
    // Once its last pod is evicted, a claim can be allocated anew elsewhere.
    if (!claim->is_allocated || context_.moves_bound_pods) {
      Add({claim->devices, key});
      return;
    }
    claims_.push_back({.shared = key});
    if (claim->node_selector) {
      out_.KeepTo(about(", whose devices the node does not reach"),
                  context_.NodesMatching({.affinity = claim->node_selector}), context_.present());
    }
  }

  void AddExtendedResources() {
    for (const auto& [resource, amount] : pod_.footprint) {
      const DeviceClass* device_class = ClassForExtendedResource(snapshot_, resource);
      if (device_class == nullptr || StandInFor(context_, resource) == nullptr) continue;
      claims_.push_back(
          ClaimForResource(resource, *device_class,
                           std::max(amount, DevicesOfContainers(pod_.spec.resources, resource))));
      NoteDoubtsAbout(resource, *device_class);
    }
  }

  std::vector<WantedClaim> Finish() && {
    constexpr size_t kMostClaims = 64;
    if (claims_.size() > kMostClaims) out_.Forbid(Unplannable("a pod with over 64 device claims"));
    if (out_.impossible) claims_.clear();
    return std::move(claims_);
  }

 private:
  const std::string& name_space() const { return pod_.profile.name_space; }

  void NoteMissing(Kind kind, const std::string& name) {
    if (!context_.claims_may_follow) {
      out_.Forbid(Missing(snapshot_, kind, "device", name, context_.not_modelled()));
      return;
    }
    context_.not_modelled().push_back(
        absl::StrCat(NamesOf(kind).kind, " ", Quoted(name), ", which does not exist yet"));
  }

  void Add(WantedClaim claim) {
    for (const DeviceRequest& request : claim.devices.requests) {
      for (const DeviceRequest::Alternative& option : request.alternatives) {
        if (snapshot_.All<DeviceClass>().Find(option.device_class) == nullptr)
          out_.Forbid(Missing(snapshot_, Kind::kDeviceClass, "device", option.device_class,
                              context_.not_modelled()));
        if (option.admin_access) RequireAdminLabel(request);
      }
    }
    claims_.push_back(std::move(claim));
  }

  void RequireAdminLabel(const DeviceRequest& request) {
    constexpr const char* kLabel = "resource.kubernetes.io/admin-access";
    const Namespace* home = snapshot_.All<Namespace>().Find(name_space());
    if (home == nullptr) {
      context_.not_modelled().emplace_back("whether the namespace allows admin access to devices");
    } else if (home->labels.Find(kLabel) != "true") {
      out_.Forbid(Reason{"device", request.name,
                         absl::StrCat("the admin access of request ", Quoted(request.name),
                                      ", for which the namespace lacks the label ", kLabel)});
    }
  }

  void NoteDoubtsAbout(const std::string& resource, const DeviceClass& device_class) {
    std::vector<std::string>& notes = context_.not_modelled();
    if (device_class.extended_resource.empty())
      notes.push_back(
          absl::StrCat("whether the cluster has DRAExtendedResource on, for ", resource));
    if (std::ranges::any_of(pod_.spec.resources.init_containers, [&](const auto& container) {
          return !container.sidecar && container.requests.Get(resource).positive();
        })) {
      notes.push_back(absl::StrCat(
          "that later Kubernetes releases let init containers reuse the devices for ", resource));
    }
  }

  RuleContext& context_;
  const Snapshot& snapshot_;
  const AdmittedPod& pod_;
  Constraints& out_;
  std::vector<WantedClaim> claims_;
};

}  // namespace

std::vector<WantedClaim> ClaimsToAllocate(RuleContext& context, const AdmittedPod& pod,
                                          Constraints& out) {
  ClaimFinder finder(context, pod, out);
  for (const auto& [name, is_template] : pod.spec.resource_claims)
    is_template ? finder.AddFromTemplate(name) : finder.AddShared(name);
  finder.AddExtendedResources();
  return std::move(finder).Finish();
}

const RuleContext::StandIn* StandInFor(RuleContext& context, const std::string& resource) {
  const DeviceClass* device_class = ClassForExtendedResource(context.snapshot(), resource);
  if (device_class == nullptr || !SeesDevices(context.snapshot())) return nullptr;
  const auto [entry, is_new] = context.stand_ins().try_emplace(resource);
  RuleContext::StandIn& stand_in = entry->second;
  if (is_new) {
    DeviceLedger& ledger = context.devices();
    const DemandId one = ledger.Add({ClaimForResource(resource, *device_class, 1)},
                                    [&] { return context.HasStopped(); });
    stand_in.spans_nodes = ledger.ReachesAcrossNodes(one);
    const std::vector<DeviceMatch>& matches = ledger[one].requests[0].options[0].matches;
    context.present().ForEach([&](Slot slot) {
      const int64_t devices = std::ranges::count_if(ledger.DevicesOn(slot), [&](DeviceId id) {
        return matches[id] >= DeviceMatch::kTainted;
      });
      if (devices == 0 || ledger.Lists(slot, resource)) return;
      stand_in.all.resize(context.index().slots);
      stand_in.free.resize(context.index().slots);
      // A shareable device may serve several pods.
      constexpr int64_t kMostUnits = 4096;
      stand_in.free[slot] = std::min(ledger.CountOn(one, slot, kMostUnits).pods, kMostUnits);
      stand_in.all[slot] = std::max(devices, stand_in.free[slot]);
    });
  }
  return stand_in.all.empty() ? nullptr : &stand_in;
}

}  // namespace plimsoll::internal
