#include "client/autoscaler/providers/cluster_api.h"

#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/autoscaler/providers/machine_template.h"
#include "client/autoscaler/providers/machines.h"
#include "estimator_core/base/errors.h"
#include "kube/api/discovery.h"

namespace plimsoll::autoscaler {
namespace {

using kube::ApiJson;
using kube::TextAt;

constexpr const char* kApiGroup = "cluster.x-k8s.io";
constexpr const char* kDeleteAnnotation = "cluster.x-k8s.io/delete-machine";
// Tells our annotation from one that a person set.
constexpr const char* kOurMark = "plimsoll-autoscaler";

absl::StatusOr<int32_t> BoundOf(const ApiJson& scalable, const char* which) {
  const std::string key =
      absl::StrCat(kApiGroup, "/cluster-api-autoscaler-node-group-", which, "-size");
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
  if (!kube::At(scalable, {"metadata", "annotations", "cluster.x-k8s.io/paused"}).is_null())
    group.frozen = "it is paused";
  if (!TextAt(scalable, {"metadata", "deletionTimestamp"}).empty())
    group.frozen = "it is being deleted";
  return group;
}

void WarnOfOwnOptions(const ApiJson& scalable, const std::string& name,
                      std::vector<std::string>& warnings) {
  for (const auto& annotation : kube::At(scalable, {"metadata", "annotations"}).items()) {
    if (absl::StartsWith(annotation.key(), "cluster.x-k8s.io/autoscaling-options-"))
      warnings.push_back(absl::StrCat(name, ": ", annotation.key(), " has no effect"));
  }
}

class ClusterApi final : public Provider {
 public:
  ClusterApi(std::unique_ptr<kube::JsonClient> api, std::vector<GroupFilter> filters)
      : api_(std::move(api)), filters_(std::move(filters)) {
    if (filters_.empty()) filters_.emplace_back();
    for (const GroupFilter& filter : filters_) namespaces_.insert(filter.name_space);
    if (namespaces_.contains("")) namespaces_ = {""};
  }

  // From storage and not from a watch, so that no order of ours is missing from it.
  absl::StatusOr<Listing> List(const Nodes& nodes) override {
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
    for (const auto& [name, scalable] : scalables) AddGroup(name, scalable, machines, listing);
    return listing;
  }

  absl::Status Resize(const Group& group, int32_t change) override {
    return ChangeReplicas(group, change, [&](int32_t replicas) {
      return replicas == group.spec.target_size() ? absl::OkStatus() : TargetHasChanged();
    });
  }

  absl::Status Delete(const Group& group, const Instance& instance) override {
    PLIMSOLL_ASSIGN_OR_RETURN(const std::string path, MachinePath(group, instance));
    bool is_going = false;
    const absl::Status marked = api_->Edit(path, [&](ApiJson& machine) {
      is_going = !TextAt(machine, {"metadata", "deletionTimestamp"}).empty();
      machine["metadata"]["annotations"].emplace(kDeleteAnnotation, kOurMark);
      return absl::OkStatus();
    });
    // Fewer replicas would then cost another Machine.
    if (is_going || absl::IsNotFound(marked)) return absl::OkStatus();
    PLIMSOLL_RETURN_IF_ERROR(marked);
    absl::Status lowered = ChangeReplicas(group, -1, [&](int32_t replicas) {
      return replicas > group.spec.min_size() ? absl::OkStatus() : AtMinimumSize();
    });
    // Without a reply the replicas may be lower all the same, and the mark says who should go.
    if (!lowered.ok() && !absl::IsUnavailable(lowered)) Spare(group, instance).IgnoreError();
    return lowered;
  }

  absl::Status Spare(const Group& group, const Instance& instance) override {
    if (!instance.can_be_deleted) return absl::OkStatus();
    PLIMSOLL_ASSIGN_OR_RETURN(const std::string path, MachinePath(group, instance));
    return api_->Edit(path, [](ApiJson& machine) {
      if (TextAt(machine, {"metadata", "annotations", kDeleteAnnotation}) == kOurMark)
        machine["metadata"]["annotations"].erase(kDeleteAnnotation);
      return absl::OkStatus();
    });
  }

 private:
  bool IsWanted(const ApiJson& scalable) const {
    return std::ranges::any_of(filters_, [&](const auto& each) { return each.Matches(scalable); });
  }

  absl::StatusOr<std::string> PathOf(const kube::GroupKind& kind, const std::string& name_space,
                                     const std::string& name = "") {
    PLIMSOLL_ASSIGN_OR_RETURN(const auto resource, discovery_->Find(kind));
    return absl::StrCat(kube::CollectionPath(resource.api_version, name_space, resource.plural),
                        name.empty() ? "" : "/", kube::PathSegment(name));
  }

  absl::StatusOr<std::string> MachinePath(const Group& group, const Instance& instance) {
    const std::vector<std::string> parts = absl::StrSplit(group.name(), '/');
    return PathOf({kApiGroup, "Machine"}, parts[1], instance.id);
  }

  absl::Status ForEach(const std::string& kind, absl::FunctionRef<void(const ApiJson&)> visit) {
    const auto take = [&](const ApiJson& item) {
      visit(item);
      return absl::OkStatus();
    };
    for (const std::string& name_space : namespaces_) {
      PLIMSOLL_ASSIGN_OR_RETURN(const std::string path, PathOf({kApiGroup, kind}, name_space));
      PLIMSOLL_RETURN_IF_ERROR(api_->List(path, "", take));
    }
    return absl::OkStatus();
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
                Listing& listing) {
    const auto warn = [&](absl::string_view what, const absl::Status& why) {
      if (!why.ok()) listing.warnings.push_back(absl::StrCat(name, what, ": ", why.message()));
    };
    absl::StatusOr<Group> group = ReadScalable(name, scalable);
    warn(" is left alone", group.status());
    listing.set_aside += group.ok() ? 0 : 1;
    if (!group.ok() || group->spec.max_size() == 0) return;
    WarnOfOwnOptions(scalable, name, listing.warnings);
    machines.Fill(scalable, *group);
    const absl::StatusOr<ApiJson> infrastructure = InfrastructureOf(scalable);
    const auto node = TemplateNodeOf(scalable, infrastructure.value_or(ApiJson()));
    if (node.ok() && *node) {
      *group->spec.mutable_node_template() = **node;
    } else {
      warn(" has no template", node.ok() ? infrastructure.status() : node.status());
    }
    listing.groups.push_back(*std::move(group));
  }

  absl::Status ChangeReplicas(const Group& group, int32_t change,
                              absl::FunctionRef<absl::Status(int32_t)> check) {
    const std::vector<std::string> parts = absl::StrSplit(group.name(), '/');
    PLIMSOLL_ASSIGN_OR_RETURN(const std::string path,
                              PathOf({kApiGroup, parts[0]}, parts[1], parts[2]));
    return api_->Edit(path + "/scale", [&](ApiJson& scale) {
      const int32_t replicas = kube::CountAt(scale, {"spec", "replicas"}).value_or(0);
      scale["spec"]["replicas"] = replicas + change;
      return check(replicas);
    });
  }

  const std::unique_ptr<kube::JsonClient> api_;
  std::vector<GroupFilter> filters_;
  std::set<std::string> namespaces_;
  // Made anew by each List, since Cluster API may be upgraded under us.
  std::optional<kube::Discovery> discovery_;
};

}  // namespace

std::unique_ptr<Provider> NewClusterApi(std::unique_ptr<kube::JsonClient> api,
                                        std::vector<GroupFilter> filters) {
  return std::make_unique<ClusterApi>(std::move(api), std::move(filters));
}

}  // namespace plimsoll::autoscaler
