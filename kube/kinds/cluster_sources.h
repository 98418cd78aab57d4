// A cluster or its dump as a source of objects. Each is for one thread.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kube/api/discovery.h"
#include "kube/kinds/objects.h"

namespace plimsoll::kube {

// Needs `list` on what it is asked for.
class LiveObjects final : public ObjectSource {
 public:
  explicit LiveObjects(std::shared_ptr<JsonApi> api) : api_(std::move(api)) {}

  absl::StatusOr<std::vector<KeptObject>> List(const ObjectQuery& query) override;

 private:
  const std::shared_ptr<JsonApi> api_;
  Discovery discovery_{*api_};
};

// Has pods, and what ObjectStore::AddIfOfUse takes. It reads the dump only when asked: once for the
// pods of each namespace, and once for all else.
class DumpObjects final : public ObjectSource {
 public:
  DumpObjects(std::vector<std::string> paths, std::shared_ptr<const KindTable> table)
      : paths_(std::move(paths)), table_(std::move(table)) {}

  absl::StatusOr<std::vector<KeptObject>> List(const ObjectQuery& query) override;

 private:
  const std::vector<std::string> paths_;
  const std::shared_ptr<const KindTable> table_;
  // The namespaces whose pods have been read, and nothing for the rest.
  std::set<std::optional<std::string>> read_;
  ObjectStore store_;
};

}  // namespace plimsoll::kube
