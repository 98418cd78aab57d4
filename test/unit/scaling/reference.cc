#include "test/unit/scaling/reference.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

std::optional<std::string> LabelOf(const Node& node, const std::string& key) {
  return node.labels.contains(key) ? std::optional(node.labels.at(key)) : std::nullopt;
}

bool Selects(const auto& term, const Pod& pod) {
  const Requirement& only = term.selector->front();
  const bool is_listed = pod.profile.labels.Find(only.key) == only.values[0];
  return is_listed == (only.op == SelectorOperator::kIn);
}

bool IsSelectedBy(const Pod& pod, const Node& node) {
  return std::ranges::includes(node.labels, pod.spec.constraints.node_selector);
}

// The rules that look at other pods.
class Neighbours {
 public:
  Neighbours(const Reference& cluster, const Pod& pod, const Node& node)
      : cluster_(cluster), pod_(pod), node_(node) {}

  bool HaveRoom() const {
    ResourceList used = pod_.requests;
    int64_t pods = 1;
    for (const Pod& other : cluster_.pods) {
      if (other.node != node_.name) continue;
      if (!pod_.profile.host_ports.empty() && !other.profile.host_ports.empty()) return false;
      used.Add(other.requests);
      ++pods;
    }
    return Quantity::FromUnits(pods) <= node_.allocatable.Get("pods") &&
           std::ranges::all_of(pod_.requests, [&](const auto& each) {
             return used.Get(each.first) <= node_.allocatable.Get(each.first);
           });
  }

  bool CanAttach() const {
    if (!cluster_.attach_limits.contains(node_.name)) return true;
    std::set<std::string> volumes;
    for (const Pod& other : cluster_.pods) {
      if (other.node == node_.name)
        volumes.insert(other.profile.claims.begin(), other.profile.claims.end());
    }
    const size_t before = volumes.size();
    volumes.insert(pod_.profile.claims.begin(), pod_.profile.claims.end());
    return volumes.size() == before || std::ssize(volumes) <= cluster_.attach_limits.at(node_.name);
  }

  bool Repel() const {
    return std::ranges::any_of(cluster_.pods, [&](const Pod& other) {
      const auto repels = [&](const Pod& writer, const Pod& target) {
        return std::ranges::any_of(writer.profile.anti_affinity, [&](const auto& term) {
          return Selects(term, target) && IsNear(other, term.topology_key);
        });
      };
      const bool holds_claim = std::ranges::any_of(pod_.profile.claims, [&](const auto& claim) {
        return cluster_.zones_of_claims.contains(claim) &&
               std::ranges::count(other.profile.claims, claim) > 0;
      });
      return repels(pod_, other) || repels(other, pod_) ||
             (holds_claim && other.node != node_.name);
    });
  }

  bool Attract() const {
    const std::vector<PodAffinityTerm>& terms = pod_.spec.affinity;
    const auto is_wanted = [&](const Pod& other) {
      return std::ranges::all_of(terms, [&](const auto& term) { return Selects(term, other); });
    };
    bool any_exists = false;
    bool all_near = true;
    for (const PodAffinityTerm& term : terms) {
      if (!LabelOf(node_, term.topology_key)) return false;
      bool is_near = false;
      for (const Pod& other : cluster_.pods) {
        any_exists |=
            is_wanted(other) && LabelOf(cluster_.NodeNamed(other.node), term.topology_key);
        is_near |= is_wanted(other) && IsNear(other, term.topology_key);
      }
      all_near &= is_near;
    }
    return all_near || (!any_exists && is_wanted(pod_));
  }

  bool KeepSkew(const SpreadConstraint& spread) const {
    const auto is_counted = [&](const Node& node) {
      const bool is_barred = !node.taints.empty() && pod_.spec.constraints.tolerations.empty();
      return IsSelectedBy(pod_, node) && !(spread.honors_taints && is_barred) &&
             std::ranges::all_of(pod_.spec.spread, [&](const auto& each) {
               return node.labels.contains(each.topology_key);
             });
    };
    if (!is_counted(node_)) return false;
    std::map<std::string, int> counts;
    for (const Node& node : cluster_.nodes) {
      if (!is_counted(node)) continue;
      counts[node.labels.at(spread.topology_key)] +=
          static_cast<int>(std::ranges::count_if(cluster_.pods, [&](const Pod& other) {
            return other.node == node.name && Selects(spread, other);
          }));
    }
    int least = std::ssize(counts) < spread.min_domains ? 0 : INT32_MAX;
    for (const auto& [domain, count] : counts) least = std::min(least, count);
    return counts[node_.labels.at(spread.topology_key)] + (Selects(spread, pod_) ? 1 : 0) - least <=
           spread.max_skew;
  }

 private:
  bool IsNear(const Pod& other, const std::string& key) const {
    return LabelOf(node_, key) &&
           LabelOf(node_, key) == LabelOf(cluster_.NodeNamed(other.node), key);
  }

  const Reference& cluster_;
  const Pod& pod_;
  const Node& node_;
};

bool OneIn(int64_t count) { return Between(1, count) == 1; }

}  // namespace

const Node& Reference::NodeNamed(const std::string& name) const {
  return nodes.at(std::ranges::find(nodes, name, &Node::name) - nodes.begin());
}

std::string Reference::Objection(const Pod& pod, const std::string& node_name) const {
  // kube-scheduler filters twice: with the node's nominees that the pod does not outrank, and
  // without.
  const auto is_ahead = [&](const Pod& nominee) {
    return nominee.nominated_node == node_name && nominee.priority >= pod.priority;
  };
  if (std::ranges::any_of(nominees, is_ahead)) {
    Reference with_them = *this;
    for (const Pod& nominee : std::exchange(with_them.nominees, {})) {
      if (is_ahead(nominee)) with_them.Bind(nominee, node_name);
    }
    if (std::string objection = with_them.Objection(pod, node_name); !objection.empty())
      return objection;
  }

  const Node& node = NodeNamed(node_name);
  if (!node.taints.empty() && pod.spec.constraints.tolerations.empty()) return "taint";
  if (!IsSelectedBy(pod, node)) return "node selector";
  for (const std::string& claim : pod.profile.claims) {
    if (zones_of_claims.contains(claim) && LabelOf(node, "zone") != zones_of_claims.at(claim))
      return "volume";
  }
  const Neighbours neighbours(*this, pod, node);
  if (!neighbours.HaveRoom()) return "room";
  if (!neighbours.CanAttach()) return "attach limit";
  if (neighbours.Repel()) return "anti-affinity";
  if (!neighbours.Attract()) return "affinity";
  return std::ranges::all_of(pod.spec.spread,
                             [&](const auto& each) { return neighbours.KeepSkew(each); })
             ? ""
             : "spread";
}

void Reference::Bind(Pod pod, const std::string& node) {
  pod.node = node;
  pods.push_back(std::move(pod));
}

std::shared_ptr<const Snapshot> Reference::SnapshotWith(std::vector<ClusterObject> others) const {
  others.insert(others.end(), nodes.begin(), nodes.end());
  others.insert(others.end(), pods.begin(), pods.end());
  others.insert(others.end(), nominees.begin(), nominees.end());
  for (const auto& [node, limit] : attach_limits)
    others.emplace_back(CsiNode{node, {{kDriver, limit}}});
  others.emplace_back(
      Claim{.name_space = "default", .name = kClaimOfMany, .volume = kClaimOfMany, .bound = true});
  others.emplace_back(
      PersistentVolume{.name = kClaimOfMany, .driver = kDriver, .handle = kClaimOfMany});
  for (const auto& [claim, zone] : zones_of_claims) {
    others.emplace_back(Claim{.name_space = "default",
                              .name = claim,
                              .sharing = Sharing::kOneNode,
                              .volume = claim,
                              .bound = true});
    others.emplace_back(
        PersistentVolume{claim,
                         NodeAffinity{{.on_labels = {{"zone", SelectorOperator::kIn, {zone}}}}},
                         {},
                         kDriver,
                         claim});
  }
  for (int app = 0; app < 4; ++app)
    others.emplace_back(
        Workload{.kind = Kind::kReplicaSet, .name_space = "default", .name = absl::StrCat(app)});
  return SnapshotOf(others);
}

Node AnyNode(const std::string& name, const std::string& group) {
  Node node = NodeWith(name,
                       absl::StrCat("cpu=", OneOf({3, 4, 8}), " memory=", OneOf({4, 16}),
                                    " pods=", OneOf({4, 110, 110})),
                       {{kHost, name}, {"group", group}});
  if (!OneIn(10)) node.labels["zone"] = OneOf({"a", "b", "c"});
  if (OneIn(8)) node.taints = {{"dedicated"}};
  return node;
}

std::vector<Pod> AnyWorkload(int app, int replicas, Reference& cluster) {
  const auto any_selector = [&] {
    return LabelSelector{{"app",
                          OneIn(12) ? SelectorOperator::kNotIn : SelectorOperator::kIn,
                          {absl::StrCat(OneIn(3) ? Between(0, 3) : app)}}};
  };
  const auto any_key = [] { return OneOf({kHost, "zone"}); };
  Pod pod = PodOn(
      "", "", absl::StrCat("cpu=", OneOf({"250m", "1", "1", "2", "3"}), " memory=", Between(1, 3)));
  pod.spec.controller = {"apps", "ReplicaSet", absl::StrCat(app)};
  if (OneIn(3)) pod.spec.constraints.tolerations.emplace_back();
  if (OneIn(8)) pod.spec.constraints.node_selector["zone"] = OneOf({"a", "b"});
  if (OneIn(10)) pod.profile.host_ports = {{"", "TCP", 80}};
  for (int i = OneOf({0, 0, 0, 0, 1, 1, 2}); i > 0; --i)
    pod.profile.anti_affinity.push_back({.selector = any_selector(), .topology_key = any_key()});
  for (int i = OneOf({0, 0, 0, 0, 0, 1, 2}); i > 0; --i)
    pod.spec.affinity.push_back({.selector = any_selector(), .topology_key = any_key()});
  for (int i = OneOf({0, 0, 1, 1, 2}); i > 0; --i)
    pod.spec.spread.push_back({any_selector(), any_key(), OneOf({1, 1, 2}), OneOf({1, 1, 1, 3})});
  for (SpreadConstraint& spread : pod.spec.spread) spread.honors_taints = OneIn(3);

  const int claims = OneOf({0, 0, 0, 0, 0, 0, 1, replicas});
  std::vector<Pod> pods;
  for (int i = 0; i < replicas; ++i) {
    pod.name = absl::StrCat(app, "-", i);
    pod.profile.labels =
        PackedLabels(Labels{{"app", absl::StrCat(app)}, {"own", Maybe() ? pod.name : ""}});
    if (claims > 0) {
      pod.profile.claims = {absl::StrCat(app, "-", i % claims)};
      cluster.zones_of_claims.emplace(pod.profile.claims[0], OneOf({"a", "b", "c"}));
    }
    pods.push_back(pod);
  }
  return pods;
}

void AddAnyNominees(Reference& cluster, std::initializer_list<int32_t> priorities) {
  for (int i = OneOf({0, 0, 1, 2}); i > 0; --i) {
    Pod& pod = cluster.nominees.emplace_back(
        PodOn("", absl::StrCat("nominee-", i), absl::StrCat("cpu=", Between(1, 2))));
    pod.nominated_node = cluster.nodes[Between(0, std::ssize(cluster.nodes) - 1)].name;
    pod.priority = OneOf(priorities);
    pod.profile.labels = PackedLabels(Labels{{"app", absl::StrCat(Between(0, 3))}});
    if (OneIn(4)) pod.profile.claims = {kClaimOfMany};
  }
}

std::vector<Pod> BindAtRandom(const std::vector<Pod>& pods, Reference& cluster) {
  std::vector<Pod> others;
  for (const Pod& pod : pods) {
    std::vector<std::string> allowed;
    for (const Node& node : cluster.nodes) {
      if (cluster.Objection(pod, node.name).empty()) allowed.push_back(node.name);
    }
    if (allowed.empty()) {
      others.push_back(pod);
    } else {
      cluster.Bind(pod, allowed[Between(0, std::ssize(allowed) - 1)]);
    }
  }
  return others;
}

}  // namespace plimsoll::test
