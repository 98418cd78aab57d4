#include "kube/api/json.h"

#include <algorithm>

#include "estimator_core/base/errors.h"

namespace plimsoll::kube {
namespace {

using Event = ApiJson::parse_event_t;

// Copying and printing recurse.
constexpr int kDeepest = 200;

bool HasLevels(const ApiJson& value, int levels) {
  return levels == 0 || (value.is_structured() &&
                         std::any_of(value.begin(), value.end(), [&](const ApiJson& inner) {
                           return HasLevels(inner, levels - 1);
                         }));
}

}  // namespace

absl::StatusOr<ApiJson> ParseJson(absl::string_view text) {
  bool is_too_deep = false;
  const auto keeps = [&](int depth, Event /*event*/, const ApiJson& /*value*/) {
    is_too_deep |= depth > kDeepest;
    return depth <= kDeepest;
  };
  ApiJson value = ApiJson::parse(text, keeps, /*allow_exceptions=*/false);
  if (value.is_discarded() || is_too_deep)
    return absl::DataLossError("it is not JSON, or is nested too deeply");
  return value;
}

ApiJson ParseJsonToLimit(absl::string_view text) {
  const auto keeps = [](int depth, Event /*event*/, const ApiJson& /*value*/) {
    return depth <= kDeepest;
  };
  ApiJson value = ApiJson::parse(text, keeps, /*allow_exceptions=*/false);
  if (value.is_discarded()) return {};
  return value;
}

// An item of a list starts two levels down.
bool IsNestedToLimit(const ApiJson& object) { return HasLevels(object, kDeepest - 2); }

absl::StatusOr<ApiJson> ReadListPage(absl::string_view text, ItemVisitor visit) {
  bool in_items = false;
  absl::Status status;
  const auto keeps = [&](int depth, Event event, const ApiJson& value) {
    if (depth == 1 && event == Event::key) in_items = value == "items";
    if (!in_items || depth != 2 || event != Event::object_end) return depth <= kDeepest;
    if (status.ok()) status = visit(value);
    return false;
  };
  const ApiJson page = ApiJson::parse(text, keeps, /*allow_exceptions=*/false);
  PLIMSOLL_RETURN_IF_ERROR(status);
  if (!page.contains("items")) return absl::DataLossError("the list is not JSON, or was cut short");
  return At(page, {"metadata"});
}

}  // namespace plimsoll::kube
