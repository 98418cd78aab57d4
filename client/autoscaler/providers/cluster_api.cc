#include "client/autoscaler/providers/cluster_api.h"

#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/autoscaler/providers/capi_names.h"
#include "client/autoscaler/providers/machine_template.h"
#include "client/autoscaler/providers/machines.h"
#include "estimator_core/base/errors.h"
#include "kube/api/discovery.h"

namespace plimsoll::autoscaler {
namespace {

using kube::ApiJson;
using kube::TextAt;

absl::StatusOr<int32_t> BoundOf(const ApiJson& scalable, const char* which) {
  const std::string key =
      CapiKey(absl::StrCat("cluster-api-autoscaler-node-group-", which, "-size"));
  const std::string text = TextAt(scalable, {"metadata", "annotations", key.c_str()});
  int32_t bound = 0;
  if (text.empty() || absl::SimpleAtoi(text, &bound)) return bound;
  return absl::InvalidArgumentError(
      absl::StrCat(key, ": ", Quoted(text), " is not a whole number"));
}

// A maximum of 0 means that it is not ours to scale.
absl::StatusOr<Group> ReadScalable(const std::string& name, const ApiJson& scalable) {
  PLIMSOLL_ASSIGN_OR_RETURN(const int32_t min_size, BoundOf(scalable, "min"));
  PLIMSOLL_ASSIGN_OR_RETURN(const int32_t max_size, BoundOf(scalable, "max"));
  const std::optional<int32_t> replicas = kube::CountAt(scalable, {"spec", "replicas"});
  if (max_size != 0 && !replicas) return absl::InvalidArgumentError("spec.replicas: is missing");
  Group group;
  group.spec.set_name(name);
  group.spec.set_min_size(min_size);
  group.spec.set_max_size(max_size);
  group.spec.set_target_size(replicas.value_or(0));
  for (const std::string& key : {std::string("cluster.x-k8s.io/paused"), CapiKey("paused")}) {
    if (!kube::At(scalable, {"metadata", "annotations", key.c_str()}).is_null())
      group.frozen = "it is paused";
  }
  if (!TextAt(scalable, {"metadata", "deletionTimestamp"}).empty())
    group.frozen = "it is being deleted";
  return group;
}

void WarnOfOwnOptions(const ApiJson& scalable, const std::string& name,
                      std::vector<std::string>& warnings) {
  for (const auto& annotation : kube::At(scalable, {"metadata", "annotations"}).items()) {
    if (absl::StartsWith(annotation.key(), CapiKey("autoscaling-options-")))
      warnings.push_back(absl::StrCat(name, ": ", annotation.key(), " has no effect"));
  }
}

// A group's Machines, as they bear on the deletion of one.
struct Headcount {
  int32_t in_deletion = 0;
  int32_t unmarked = 0;
  int32_t marked = 0;
  // The one Machine's place among the marked ones, from 1. 0 if it is not among them.
  int32_t rank = 0;
  bool is_gone = true;

  int32_t live() const { return unmarked + marked; }
};

Headcount HeadcountOf(const std::vector<Machine>& machines, const std::string& leaving) {
  Headcount count;
  for (const Machine& machine : machines) {
    ++(machine.deleted_at                     ? count.in_deletion
       : machine.mark == Machine::Mark::kNone ? count.unmarked
                                              : count.marked);
    if (machine.name != leaving || machine.deleted_at) continue;
    count.is_gone = false;
    count.rank = machine.mark == Machine::Mark::kNone ? 0 : count.marked;
  }
  return count;
}

// The replicas at which the controller deletes that Machine, and no other that it would have kept.
absl::StatusOr<int32_t> ReplicasWithout(const Headcount& count, int32_t replicas,
                                        int32_t min_size) {
  const int32_t surplus = count.live() - replicas;
  if (count.is_gone || (count.rank > 0 && count.marked <= surplus)) return replicas;
  if (count.rank == 0) return absl::FailedPreconditionError("its annotation has been taken off");
  if (-surplus > count.in_deletion)
    return absl::FailedPreconditionError("its node group is waiting for Machines");
  // A surplus is taken from the marked ones, in order of name.
  const int32_t going = std::max(surplus, 0) + 1;
  if (going < count.marked && count.rank < going) return replicas;
  if (count.rank > going)
    return absl::FailedPreconditionError("another marked Machine would go in its place");
  if (count.live() - going < min_size) return AtMinimumSize();
  return count.live() - going;
}

class ClusterApi final : public Provider {
 public:
  ClusterApi(std::unique_ptr<kube::JsonApi> api, std::vector<GroupFilter> filters)
      : api_(std::move(api)), filters_(std::move(filters)) {
    if (filters_.empty()) filters_.emplace_back();
    for (const GroupFilter& filter : filters_) namespaces_.insert(filter.name_space);
    if (namespaces_.contains("")) namespaces_ = {""};
  }

  // From storage and not from a watch, so that no order of ours is missing from it.
  absl::StatusOr<Listing> List(const Nodes& nodes, absl::Time now) override {
    discovery_.emplace(*api_);
    Listing listing;
    Machines machines(nodes);
    std::map<std::string, ApiJson> scalables;
    for (const std::string kind : {"MachineDeployment", "MachineSet", "MachinePool"}) {
      const absl::Status status = ForEach(kind, [&](const ApiJson& object) {
        if ((kind != "MachineSet" || machines.AddSet(object)) && IsWanted(object))
          scalables[ScalableName(kind, object)] = object;
      });
      if (absl::IsPermissionDenied(status) && kind == "MachinePool") {
        listing.warnings.emplace_back(status.message());
      } else if (!absl::IsNotFound(status)) {
        PLIMSOLL_RETURN_IF_ERROR(status);
      }
    }
    const absl::Status listed =
        ForEach("Machine", [&](const ApiJson& machine) { machines.AddMachine(machine); });
    PLIMSOLL_RETURN_IF_ERROR(listed);
    PLIMSOLL_RETURN_IF_ERROR(FindPausedClusters(listing));
    for (const auto& [name, scalable] : scalables) AddGroup(name, scalable, machines, now, listing);
    return listing;
  }

  absl::Status Resize(const Group& group, int32_t change) override {
    return SetReplicas(group, [&](int32_t replicas) -> absl::StatusOr<int32_t> {
      if (replicas != group.spec.target_size()) return TargetHasChanged();
      if (change > 0) return replicas + change;
      PLIMSOLL_ASSIGN_OR_RETURN(const Headcount count, CountAnew(group, ""));
      if (replicas + change >= count.live()) return replicas + change;
      return absl::AbortedError("its Machines have come meanwhile");
    });
  }

  // The annotation only ranks a Machine first, and each step down costs one. So the replicas are
  // set to the number that should stay, which makes no difference a second time.
  absl::Status Delete(const Group& group, const Instance& instance) override {
    PLIMSOLL_ASSIGN_OR_RETURN(const std::string path, MachinePath(group, instance));
    const absl::Status marked = api_->Edit(path, [&](ApiJson& machine) {
      if (!instance.node && !kube::At(machine, {"status", "nodeRef"}).is_null())
        return absl::FailedPreconditionError("it has become a node meanwhile");
      machine["metadata"]["annotations"].emplace(CapiKey("delete-machine"), kOurMark);
      return absl::OkStatus();
    });
    if (absl::IsNotFound(marked)) return absl::OkStatus();
    PLIMSOLL_RETURN_IF_ERROR(marked);
    return SetReplicas(group, [&](int32_t replicas) -> absl::StatusOr<int32_t> {
      PLIMSOLL_ASSIGN_OR_RETURN(const Headcount count, CountAnew(group, instance.id));
      return ReplicasWithout(count, replicas, group.spec.min_size());
    });
  }

  absl::Status Spare(const Group& group, const Instance& instance) override {
    PLIMSOLL_ASSIGN_OR_RETURN(const std::string path, MachinePath(group, instance));
    return api_->Edit(path, [key = CapiKey("delete-machine")](ApiJson& machine) {
      if (!kube::At(machine, {"metadata", "deletionTimestamp"}).is_null())
        return absl::FailedPreconditionError("it is being deleted");
      if (TextAt(machine, {"metadata", "annotations", key.c_str()}) == kOurMark)
        machine["metadata"]["annotations"].erase(key);
      return absl::OkStatus();
    });
  }

 private:
  bool IsWanted(const ApiJson& scalable) const {
    return std::ranges::any_of(filters_, [&](const auto& each) { return each.Matches(scalable); });
  }

  absl::StatusOr<std::string> PathOf(const kube::GroupKind& kind, const std::string& name_space,
                                     const std::string& name = "") {
    PLIMSOLL_ASSIGN_OR_RETURN(auto resource, discovery_->Find(kind));
    const absl::string_view version = absl::NullSafeStringView(std::getenv("CAPI_VERSION"));
    if (kind.group == CapiGroup() && !version.empty())
      resource.api_version =
          absl::StrCat(kube::PathSegment(kind.group), "/", kube::PathSegment(version));
    return absl::StrCat(kube::CollectionPath(resource.api_version, name_space, resource.plural),
                        name.empty() ? "" : "/", kube::PathSegment(name));
  }

  absl::StatusOr<std::string> MachinePath(const Group& group, const Instance& instance) {
    const std::vector<std::string> parts = absl::StrSplit(group.name(), '/');
    return PathOf({CapiGroup(), "Machine"}, parts[1], instance.id);
  }

  absl::Status ForEachIn(const std::string& name_space, const std::string& kind,
                         absl::FunctionRef<void(const ApiJson&)> visit) {
    PLIMSOLL_ASSIGN_OR_RETURN(const std::string path, PathOf({CapiGroup(), kind}, name_space));
    return api_->List(path, "", [&](const ApiJson& item) {
      visit(item);
      return absl::OkStatus();
    });
  }

  absl::Status ForEach(const std::string& kind, absl::FunctionRef<void(const ApiJson&)> visit) {
    for (const std::string& name_space : namespaces_)
      PLIMSOLL_RETURN_IF_ERROR(ForEachIn(name_space, kind, visit));
    return absl::OkStatus();
  }

  absl::Status FindPausedClusters(Listing& listing) {
    paused_clusters_.clear();
    absl::Status status = ForEach("Cluster", [&](const ApiJson& cluster) {
      if (kube::At(cluster, {"spec", "paused"}) == true)
        paused_clusters_.insert(ScalableName("Cluster", cluster));
    });
    // A pause only delays what is asked for, so it is safe to go on without.
    if (absl::IsPermissionDenied(status))
      listing.warnings.push_back(
          absl::StrCat("a Cluster's spec.paused is not heeded: ", status.message()));
    return absl::IsPermissionDenied(status) || absl::IsNotFound(status) ? absl::OkStatus() : status;
  }

  // As they are now, since a round's list may be minutes old by the end of a drain.
  absl::StatusOr<Headcount> CountAnew(const Group& group, const std::string& leaving) {
    const std::vector<std::string> parts = absl::StrSplit(group.name(), '/');
    Machines machines({});
    PLIMSOLL_RETURN_IF_ERROR(
        ForEachIn(parts[1], "MachineSet", [&](const ApiJson& set) { machines.AddSet(set); }));
    PLIMSOLL_RETURN_IF_ERROR(
        ForEachIn(parts[1], "Machine", [&](const ApiJson& each) { machines.AddMachine(each); }));
    if (machines.IsRollingOut(group.name()))
      return absl::FailedPreconditionError("a rollout is under way");
    Headcount count = HeadcountOf(machines.Of(group.name()), leaving);
    // A pool's nodes need not have Machines.
    count.unmarked += static_cast<int32_t>(std::ranges::count_if(
        group.instances, [](const Instance& each) { return absl::StrContains(each.id, "/"); }));
    return count;
  }

  absl::StatusOr<ApiJson> InfrastructureOf(const ApiJson& scalable) {
    const ApiJson& reference =
        kube::At(scalable, {"spec", "template", "spec", "infrastructureRef"});
    if (TextAt(reference, {"name"}).empty()) return ApiJson();
    std::string group = TextAt(reference, {"apiGroup"});
    if (group.empty()) group = TextAt(reference, {"apiVersion"});
    PLIMSOLL_ASSIGN_OR_RETURN(
        const std::string path,
        PathOf({group.substr(0, group.find('/')), TextAt(reference, {"kind"})},
               TextAt(scalable, {"metadata", "namespace"}), TextAt(reference, {"name"})));
    return api_->Get(path);
  }

  void AddGroup(const std::string& name, const ApiJson& scalable, const Machines& machines,
                absl::Time now, Listing& listing) {
    const auto warn = [&](absl::string_view what, const absl::Status& why) {
      if (!why.ok()) listing.warnings.push_back(absl::StrCat(name, what, ": ", why.message()));
    };
    absl::StatusOr<Group> group = ReadScalable(name, scalable);
    warn(" is left alone", group.status());
    listing.set_aside += group.ok() ? 0 : 1;
    if (!group.ok() || group->spec.max_size() == 0) return;
    WarnOfOwnOptions(scalable, name, listing.warnings);
    if (paused_clusters_.contains(absl::StrCat(
            "Cluster/", TextAt(scalable, {"metadata", "namespace"}), "/", ClusterOf(scalable))))
      group->frozen = "its Cluster is paused";
    machines.Fill(scalable, now, *group, listing.warnings);
    const absl::StatusOr<ApiJson> infrastructure = InfrastructureOf(scalable);
    const auto node = TemplateNodeOf(scalable, infrastructure.value_or(ApiJson()));
    if (node.ok() && *node) {
      *group->spec.mutable_node_template() = **node;
    } else {
      warn(" has no template", node.ok() ? infrastructure.status() : node.status());
    }
    if (const auto gpus = TemplateSliceOf(scalable)) *group->spec.add_resource_slices() = *gpus;
    listing.groups.push_back(*std::move(group));
  }

  // The write fails if the replicas have changed since `decide` was told them.
  absl::Status SetReplicas(const Group& group,
                           absl::FunctionRef<absl::StatusOr<int32_t>(int32_t)> decide) {
    const std::vector<std::string> parts = absl::StrSplit(group.name(), '/');
    PLIMSOLL_ASSIGN_OR_RETURN(const std::string path,
                              PathOf({CapiGroup(), parts[0]}, parts[1], parts[2]));
    return api_->Edit(path + "/scale", [&](ApiJson& scale) {
      PLIMSOLL_ASSIGN_OR_RETURN(const int32_t replicas,
                                decide(kube::CountAt(scale, {"spec", "replicas"}).value_or(0)));
      scale["spec"]["replicas"] = replicas;
      return absl::OkStatus();
    });
  }

  const std::unique_ptr<kube::JsonApi> api_;
  std::vector<GroupFilter> filters_;
  std::set<std::string> namespaces_;
  // Made anew by each List, since Cluster API may be upgraded under us.
  std::optional<kube::Discovery> discovery_;
  std::set<std::string> paused_clusters_;
};

}  // namespace

std::unique_ptr<Provider> NewClusterApi(std::unique_ptr<kube::JsonApi> api,
                                        std::vector<GroupFilter> filters) {
  return std::make_unique<ClusterApi>(std::move(api), std::move(filters));
}

}  // namespace plimsoll::autoscaler
