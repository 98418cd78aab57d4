#pragma once

#include <map>
#include <set>
#include <string>

#include "kube/files/documents.h"
#include "kube/files/replace_file.h"
#include "kube/watch/object_sink.h"

namespace plimsoll::kube {

// Collects lists and writes them as one List with only what estimates need. Changes that come after
// a kind's list are ignored.
class SnapshotWriter final : public ListSink {
 public:
  explicit SnapshotWriter(bool as_json) : as_json_(as_json) {}

  void StartList(Kind kind) override { items_.erase(kind); }
  absl::Status AddToList(Kind kind, Decode decode) override;
  void Hide(Kind kind) override { hidden_.insert(kind); }
  void NoteLackOfPolicies() override { has_policies_ = false; }

  // An object of a kind that is no Kind.
  void AddOther(const Json& manifest) { others_ += AsItem(manifest); }

  const std::set<Kind>& hidden() const { return hidden_; }
  void WriteTo(WriteText write) const;

 private:
  std::string AsItem(const Json& manifest) const;

  bool as_json_;
  bool has_policies_ = true;
  // As text, which takes far less memory than a tree.
  std::map<Kind, std::string> items_;
  std::string others_;
  std::set<Kind> hidden_;
};

}  // namespace plimsoll::kube
