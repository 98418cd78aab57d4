#include "estimator_core/hpa/traps.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::hpa {
namespace {

double Percent(Quantity usage, Quantity request) {
  return std::floor(100 * static_cast<double>(usage.millis()) /
                    static_cast<double>(request.millis()));
}

}  // namespace

std::vector<std::string> SkewsIn(const Metric& metric, const std::vector<ContainerUse>& containers,
                                 double tolerance) {
  const auto has_request = [](const ContainerUse& each) {
    return each.request.value_or(Quantity()).positive();
  };
  if (containers.size() < 2 || !std::ranges::all_of(containers, has_request)) return {};
  Quantity usage;
  Quantity request;
  for (const ContainerUse& each : containers) {
    usage = usage + each.usage;
    request = request + *each.request;
  }
  const double goal = static_cast<double>(metric.goal.millis()) / 1000;
  const double whole = Percent(usage, request);

  std::vector<std::string> traps;
  for (size_t i = 1; i < containers.size(); ++i) {
    const ContainerUse& each = containers[i];
    const double own = Percent(each.usage, *each.request);
    const double without = Percent(usage - each.usage, request - *each.request);
    const std::string start =
        absl::StrCat(each.is_sidecar ? "Sidecar " : "Container ", Quoted(each.name), " uses ", own,
                     "% of its ", metric.resource, " request, which ");
    if (std::abs(whole - without) > goal * tolerance) {
      traps.push_back(
          absl::StrCat(start, "skews the pods' figure: it is ", whole, "%, and ", without,
                       "% without it. A ContainerResource metric looks at one container."));
    } else if (own > goal * (1 + tolerance) && whole <= goal) {
      traps.push_back(absl::StrCat(start, "the pods' figure of ", whole,
                                   "% hides. A ContainerResource metric would scale on it."));
    }
  }
  return traps;
}

}  // namespace plimsoll::hpa
