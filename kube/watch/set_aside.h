#pragma once

#include <functional>
#include <string>

#include "absl/strings/string_view.h"
#include "estimator_core/model/set_aside.h"
#include "estimator_core/snapshot/object_table.h"

namespace plimsoll::kube {

// Told once when an object of `resource` is set aside (`change` is 1), and once when it has been
// mended or deleted (-1). `name` is "NAMESPACE/NAME", or the name alone.
using OnSetAside = std::function<void(absl::string_view resource, const std::string& name,
                                      const std::string& why, int change)>;

// The objects of one resource that are set aside, by name. A sink keeps it in step with its lists
// and events, so that neither a new list nor a change to such an object is news.
class SetAsideTable : public ObjectTable<internal::SetAside> {
 public:
  // Either function may be empty.
  SetAsideTable(std::string resource, OnSetAside tell, OnChange on_change = nullptr)
      : ObjectTable([resource = std::move(resource), tell = std::move(tell),
                     on_change = std::move(on_change)](const std::string& name,
                                                       const internal::SetAside* before,
                                                       const internal::SetAside* after) {
          if (on_change) on_change(name, before, after);
          if (tell && before == nullptr) tell(resource, name, after->why, 1);
          if (tell && after == nullptr) tell(resource, name, before->why, -1);
        }) {}
};

// The name under which the table has an object.
inline std::string FullName(absl::string_view name_space, absl::string_view name) {
  return absl::StrCat(name_space, name_space.empty() ? "" : "/", name);
}

}  // namespace plimsoll::kube
