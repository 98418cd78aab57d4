#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/model/kind.h"
#include "kube/files/manifests.h"

namespace plimsoll::kube {

// Looks for signs that a dump was cut short, was narrowed, or contradicts itself.
class DumpChecks {
 public:
  // For each object and List. `kind` is set if the object is one that is read.
  void Add(const Manifest& manifest, std::optional<Kind> kind);
  // One more sign. Only the first of each `topic` is shown, with the number of the others.
  void Note(const char* topic, const std::string& text);

  // Once all is added.
  std::vector<std::string> Warnings() &&;

 private:
  // Objects that others refer to by name.
  class Names {
   public:
    void Define(absl::string_view name) { users_[name].clear(); }
    void Use(absl::string_view name, const Manifest& user);
    // Those that are used and not defined, each with its first user.
    std::map<std::string, std::string> Missing() const;

   private:
    absl::flat_hash_map<std::string, std::string> users_;
  };

  void AddPod(const Manifest& pod);
  void NoteIfTwice(const Manifest& manifest, Kind kind);

  Names nodes_;
  Names namespaces_;
  bool has_nodes_ = false;
  bool has_namespaces_ = false;
  // From a hash of each object's kind and name to one of its contents.
  absl::flat_hash_map<size_t, size_t> versions_;
  std::map<std::string, std::pair<std::string, int64_t>> signs_;
};

}  // namespace plimsoll::kube
