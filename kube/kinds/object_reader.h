#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kube/kinds/counted_workload.h"
#include "kube/kinds/field_reader.h"

namespace plimsoll::kube {

// Reads one object by its kind's entry in the table. All that it is made with must outlive it.
class ObjectReader : public FieldReader {
 public:
  using Part = CountedWorkload::Part;

  // Sets all of `out` but its parts.
  ObjectReader(const KeptObject& object, const KindEntry& entry, const KindTable& table,
               ObjectSource& others);

  Field root() const { return Field(*object_.body); }
  Field spec() const { return root()["spec"]; }
  // Where the table's paths start.
  Field base() const { return root()[entry_.under]; }
  const KindEntry& entry() const { return entry_; }
  const KindTable& table() const { return table_; }
  ObjectSource& others() const { return others_; }

  // Adds the parts that the table describes, even those with no pods. Returns where each is from.
  std::vector<Field> ReadParts();
  // Follows a path. In a file, it finds fault with a key that looks like a slip for one of its own.
  Field Follow(const Field& from, absl::string_view path);
  // Reads a template that must make a pod as it is.
  void ReadTemplate(const Field& field, Part& part);
  // `pods`, unless that is past the limit.
  int32_t Limited(const Field& field, int64_t pods);
  // The object that `reference` names. Unset, with an error, if it cannot be had.
  std::optional<KeptObject> Referred(const Field& reference, const GroupKind& type,
                                     bool is_namespaced = true);
  // An error about what `reference` names, which is no fault of this object.
  void FailToFollow(const Field& reference, absl::string_view problem);
  // Takes over the error and what is not modelled from the reader of a referred object.
  void TakeFrom(const ObjectReader& other);

  CountedWorkload out;
  // For all its parts.
  std::set<std::string> not_modelled;
  bool may_have_no_pods = false;

 private:
  int64_t CountBy(const CountRule& rule, const Field& from, const std::string& role);
  void AddPart(const PodsEntry& pods, const Field& from, std::string role);
  void NoteWhatIsSet(const std::map<std::string, std::string>& by_path, const Field& from);

  const KeptObject& object_;
  const KindEntry& entry_;
  const KindTable& table_;
  ObjectSource& others_;
};

}  // namespace plimsoll::kube
