// Whole objects, and the places where one that another refers to may be found.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "kube/api/json.h"
#include "kube/files/manifests.h"
#include "kube/kinds/kind_table.h"

namespace plimsoll::kube {

using LabelMap = std::map<std::string, std::string>;

// What `plimsoll snapshot` writes in place of an object of a custom kind.
inline constexpr const char* kSavedWorkloadKind = "SavedWorkload";

// An object that outlives the reading of its file. Copies share its tree.
struct KeptObject {
  // A SavedWorkload gets the type of what it stands for.
  static KeptObject From(const Manifest& manifest);
  static KeptObject From(const GroupKind& type, const ApiJson& object);

  Manifest manifest() const { return {type.group, type.kind, *body}; }

  GroupKind type;
  // Empty if it names none.
  std::string name_space;
  std::string name;
  // The -f file that it is from. Empty for a cluster's own object.
  std::string file;
  bool is_saved = false;
  std::shared_ptr<const YamlNode> body;
};

// What is empty does not narrow it.
struct ObjectQuery {
  GroupKind type;
  std::string name_space;
  std::string name;
  LabelMap labels;
};

class ObjectSource {
 public:
  virtual ~ObjectSource() = default;

  // A kind that the source does not know has no objects.
  virtual absl::StatusOr<std::vector<KeptObject>> List(const ObjectQuery& query) = 0;
  // NOT_FOUND if there is none.
  absl::StatusOr<KeptObject> Get(const GroupKind& type, const std::string& name_space,
                                 const std::string& name);
};

class ObjectStore final : public ObjectSource {
 public:
  // In place of an earlier one of its name. One without a namespace is in "default".
  void Add(KeptObject object);
  // Adds an object of a dump if it is of a kind in the table, or one of those may refer to it.
  void AddIfOfUse(const Manifest& manifest, const KindTable& table);

  absl::StatusOr<std::vector<KeptObject>> List(const ObjectQuery& query) override;

 private:
  // By group, kind, namespace and name.
  std::map<std::tuple<std::string, std::string, std::string, std::string>, KeptObject> objects_;
};

// Asks the second source only for what the first has none of. Both must outlive it.
class ObjectChain final : public ObjectSource {
 public:
  ObjectChain(ObjectSource& first, ObjectSource& second) : first_(first), second_(second) {}

  absl::StatusOr<std::vector<KeptObject>> List(const ObjectQuery& query) override;

 private:
  ObjectSource& first_;
  ObjectSource& second_;
};

// An object of a custom kind may take its pods or its topology from this one.
bool MayBeReferredTo(const Manifest& manifest);

}  // namespace plimsoll::kube
