// Reading the API server's JSON. A custom resource may hold anything, so nothing here throws: a
// value that is absent or of another type counts as none.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace plimsoll::kube {

using ApiJson = nlohmann::json;
using JsonPath = std::initializer_list<const char*>;

// DATA_LOSS for what is not JSON.
absl::StatusOr<ApiJson> ParseJson(absl::string_view text);

// Null for what is not JSON. Like ReadListPage it leaves out what is nested too deeply, since that
// may be any one object of a watch. Such an object must not be written back.
ApiJson ParseJsonToLimit(absl::string_view text);
// True of an object from those two that may have lost a part so.
bool IsNestedToLimit(const ApiJson& object);

using ItemVisitor = absl::FunctionRef<absl::Status(const ApiJson&)>;

// Visits the items of one page of a list, and returns its metadata. Each item is dropped once it is
// visited, since a tree takes many times the memory of its text.
absl::StatusOr<ApiJson> ReadListPage(absl::string_view text, ItemVisitor visit);

// Null if there is none.
inline const ApiJson& At(const ApiJson& root, JsonPath path) {
  static const ApiJson kNull;
  const ApiJson* value = &root;
  for (const char* key : path) {
    const auto child = value->find(key);
    if (child == value->end()) return kNull;
    value = &*child;
  }
  return *value;
}

inline std::string TextAt(const ApiJson& root, JsonPath path) {
  const ApiJson& value = At(root, path);
  return value.is_string() ? value.get<std::string>() : "";
}

// A whole number from 0 to the type's largest.
template <typename Integer = int32_t>
std::optional<Integer> CountAt(const ApiJson& root, JsonPath path) {
  const ApiJson& value = At(root, path);
  if (!value.is_number_integer() ||
      value.get<uint64_t>() > uint64_t{std::numeric_limits<Integer>::max()})
    return std::nullopt;
  return value.get<Integer>();
}

inline const ApiJson::array_t& ItemsAt(const ApiJson& root, JsonPath path) {
  static const ApiJson::array_t kEmpty;
  const ApiJson& value = At(root, path);
  return value.is_array() ? value.get_ref<const ApiJson::array_t&>() : kEmpty;
}

}  // namespace plimsoll::kube
