#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "estimator_core/model/kind.h"
#include "estimator_core/snapshot/shared_map.h"

namespace plimsoll {

// A snapshot's objects of one kind that rules only look up. Claims and their templates are filed
// under "NAMESPACE/NAME", other namespaced kinds under their namespace, ResourceSlices under their
// node's name or "", and the rest under their name.
template <typename Object>
class Catalog {
 public:
  using Pointer = std::shared_ptr<const Object>;

  bool empty() const { return by_key_.size() == 0; }

  // Sorted by name.
  absl::Span<const Pointer> Under(absl::string_view key) const {
    const std::vector<Pointer>* objects = by_key_.Find(key);
    return objects != nullptr ? absl::MakeConstSpan(*objects) : absl::Span<const Pointer>();
  }

  // Null if absent.
  const Object* Find(absl::string_view key) const {
    const absl::Span<const Pointer> objects = Under(key);
    return objects.empty() ? nullptr : objects.front().get();
  }

  // In no particular order.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    by_key_.ForEach([&](const std::vector<Pointer>& objects) {
      for (const Pointer& object : objects) visit(*object);
    });
  }

  // Calls visit(object, -1) for each object of `before` that is gone, and visit(object, 1) for each
  // that is new. It may call both for some that are the same.
  template <typename Visitor>
  void ForEachChangeSince(const Catalog& before, Visitor visit) const {
    by_key_.ForEachChangeSince(before.by_key_, [&](const std::vector<Pointer>& objects, int sign) {
      for (const Pointer& object : objects) visit(*object, sign);
    });
  }

  void Add(Epoch now, const Pointer& object) {
    std::vector<Pointer>& objects = by_key_.Edit(now, KeyOf(*object));
    objects.insert(std::ranges::upper_bound(objects, object->name, {}, &Object::name), object);
  }

  void Remove(Epoch now, const Pointer& object) {
    const std::string key = KeyOf(*object);
    std::vector<Pointer>& objects = by_key_.Edit(now, key);
    std::erase_if(objects, [&](const Pointer& each) { return each->name == object->name; });
    if (objects.empty()) by_key_.Erase(now, key);
  }

 private:
  static std::string KeyOf(const Object& object) {
    if constexpr (Object::kKind == Kind::kResourceSlice) {
      return object.node_name;
    } else if constexpr (Object::kKind == Kind::kPersistentVolumeClaim ||
                         Object::kKind == Kind::kResourceClaim ||
                         Object::kKind == Kind::kResourceClaimTemplate) {
      return absl::StrCat(object.name_space, "/", object.name);
    } else if constexpr (requires { object.name_space; }) {
      return object.name_space;
    } else {
      return object.name;
    }
  }

  SharedMap<std::vector<Pointer>> by_key_;
};

}  // namespace plimsoll
