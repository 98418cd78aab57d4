#include "estimator_core/trial/pod_list.h"

#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "estimator_core/rules/admission/device_claims.h"

namespace plimsoll::internal {
namespace {

// The label values that selectors mention, by key.
class Mentions {
 public:
  void Add(const auto& terms) {
    for (const auto& term : terms) {
      if (!term.selector) continue;
      for (const Requirement& each : *term.selector)
        values_[each.key].insert(each.values.begin(), each.values.end());
    }
  }
  void AddAllOf(const auto& spec) {
    Add(spec.affinity);
    Add(spec.anti_affinity);
    Add(spec.spread);
  }

  // Labels that the selectors match just as they do these.
  PackedLabels Reduce(const PackedLabels& labels) const {
    constexpr absl::string_view kAnyOther = "\1";
    absl::InlinedVector<PackedLabels::Label, 8> kept;
    labels.ForEach([&](const PackedLabels::Label& label) {
      const auto mentioned = values_.find(label.first);
      if (mentioned == values_.end()) return;
      kept.emplace_back(label.first,
                        mentioned->second.contains(label.second) ? label.second : kAnyOther);
    });
    return PackedLabels::From(kept);
  }

 private:
  absl::flat_hash_map<std::string, absl::flat_hash_set<std::string>> values_;
};

// Pods by the namespace and name of a claim that they use.
using ClaimUsers = absl::flat_hash_map<std::pair<absl::string_view, absl::string_view>, int64_t>;

void CountUsers(const PodProfile& pod, int64_t count, ClaimUsers& users) {
  for (const std::string& claim : pod.claims) users[{pod.name_space, claim}] += count;
}

// Only for the claims that `users` has.
void AddBoundUsers(const Snapshot& snapshot, ClaimUsers& users) {
  if (users.empty()) return;
  snapshot.pods.with_claims.ForEach([&](const PodGroup& group) {
    for (const std::string& claim : group.profile->claims) {
      const auto entry = users.find({group.profile->name_space, claim});
      if (entry == users.end()) continue;
      for (const auto& [slot, count] : group.counts) entry->second += count;
    }
  });
}

// Numbers specs by what they say about scheduling.
class SpecNumbers {
 public:
  size_t Of(const StoredSpec& spec) {
    const auto [known, is_new] = by_address_.try_emplace(&spec);
    if (!is_new) return known->second;
    StoredSpec rules = spec;
    rules.controller.reset();
    rules.limits = {};
    rules.provisioning_request.clear();
    return known->second = by_value_.try_emplace(std::move(rules), by_value_.size()).first->second;
  }

 private:
  absl::flat_hash_map<const StoredSpec*, size_t> by_address_;
  absl::flat_hash_map<StoredSpec, size_t> by_value_;
};

}  // namespace

size_t PodList::Add(const StoredPod& pod) {
  const Key key = {pod.spec.get(), pod.identity.get()};
  auto& [recent_key, group] = recent_[reinterpret_cast<uintptr_t>(key.second) % recent_.size()];
  if (recent_key != key) {
    recent_key = key;
    group = group_numbers_.try_emplace(key, sizes_.size()).first->second;
  }
  if (group == sizes_.size()) {
    sorted_.groups.push_back(
        {.sample = &pod, .is_placed = pod.spec->role == StoredSpec::Role::kOrdinary});
    sizes_.push_back(0);
  }
  ++sizes_[group];
  return group;
}

size_t PodList::Add(AdmittedPod pod) {
  sorted_.groups.push_back({.pod = sorted_.pods.size()});

  sorted_.pods.push_back(std::move(pod));
  sizes_.push_back(0);
  return sizes_.size() - 1;
}

size_t PodList::AddWithClaims(size_t group, std::vector<std::string> claims) {
  sorted_.groups.push_back(
      {.pod = sorted_.groups[group].pod, .unshared_claims = std::move(claims)});
  sizes_.push_back(0);
  return sizes_.size() - 1;
}

SortedPods PodList::Sort(const Snapshot& snapshot, bool are_bound) && {
  if (group_numbers_.empty()) return std::move(sorted_);
  Mentions mentions;
  ClaimUsers users;
  snapshot.pods.with_anti_affinity.ForEach(
      [&](const PodGroup& group) { mentions.Add(group.profile->anti_affinity); });
  snapshot.nominated_pods.ForEach([&](const auto& pod) {
    mentions.Add(pod->profile.anti_affinity);
    CountUsers(pod->profile, 1, users);
  });
  for (const AdmittedPod& pod : sorted_.pods) {
    mentions.AddAllOf(pod.spec);
    CountUsers(pod.profile, 1, users);
  }
  for (size_t i = 0; i < sizes_.size(); ++i) {
    const StoredPod* sample = sorted_.groups[i].sample;
    if (sample == nullptr) continue;
    mentions.AddAllOf(*sample->spec);
    CountUsers(*sample->identity, are_bound ? 0 : sizes_[i], users);
  }
  for (const StoredPod* pod : unbound_) CountUsers(*pod->identity, 1, users);
  AddBoundUsers(snapshot, users);

  SpecNumbers specs;
  absl::flat_hash_map<std::pair<size_t, PodProfile>, size_t> class_numbers;
  for (ReplicaGroup& group : sorted_.groups) {
    if (group.sample == nullptr) continue;
    const PodProfile& whole = *group.sample->identity;
    PodProfile identity{whole.name_space, mentions.Reduce(whole.labels), whole.terminating};
    for (const std::string& claim : whole.claims)
      (users[{whole.name_space, claim}] > 1 ? identity.claims : group.unshared_claims)
          .push_back(claim);
    const StoredSpec& spec = *group.sample->spec;
    const auto [entry, is_new] =
        class_numbers.try_emplace({specs.Of(spec), std::move(identity)}, sorted_.pods.size());
    group.pod = entry->second;
    if (!is_new) continue;
    AdmittedPod& pod = sorted_.pods.emplace_back(AsAdmitted(spec, entry->first.second));
    if (const std::string what = UnplannableIn(snapshot, spec); !what.empty())
      pod.refusal = Unplannable(what);
  }
  return std::move(sorted_);
}

}  // namespace plimsoll::internal
