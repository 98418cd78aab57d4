#include "kube/kinds/kind_table.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"
#include "kube/files/yaml_reader.h"
#include "kube/kinds/kinds_file.h"

namespace plimsoll::kube {

const std::shared_ptr<const KindTable>& KindTable::BuiltIn() {
  static const std::shared_ptr<const KindTable> kTable = [] {
    auto table = std::make_shared<KindTable>();
    const absl::Status status =
        ReadYamlText(BuiltInKindsText(), [&](const YamlNode& document, const YamlNode* /*list*/) {
          return ReadKindsDocument(document, table->entries_);
        });
    if (!status.ok()) {
      std::cerr << "the built-in workload kinds: " << status << "\n";
      std::abort();
    }
    for (KindEntry& entry : table->entries_) entry.is_built_in = true;
    return table;
  }();
  return kTable;
}

absl::StatusOr<std::shared_ptr<const KindTable>> KindTable::Load(
    absl::Span<const std::string> paths) {
  auto table = std::make_shared<KindTable>(*BuiltIn());
  for (const std::string& path : paths) {
    std::vector<KindEntry> added;
    PLIMSOLL_RETURN_IF_ERROR(
        ReadYamlFile(path, [&](const YamlNode& document, const YamlNode* list) {
          return list != nullptr
                     ? ErrorAtLine(document.line, "this is a list of objects, and not of kinds")
                     : ReadKindsDocument(document, added);
        }));
    if (added.empty()) return absl::InvalidArgumentError(path + ": holds no kind under kinds");
    for (KindEntry& entry : added) {
      std::erase_if(table->entries_, [&](const KindEntry& old) { return old.type == entry.type; });
      table->entries_.push_back(std::move(entry));
    }
  }
  return table;
}

const KindEntry* KindTable::Find(const GroupKind& type) const {
  const auto entry = std::ranges::find(entries_, type, &KindEntry::type);
  return entry == entries_.end() ? nullptr : &*entry;
}

absl::StatusOr<const KindEntry*> KindTable::FindByName(absl::string_view text) const {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(absl::AsciiStrToLower(text), absl::MaxSplits('.', 1));
  const std::string& group = parts.second;
  const bool has_version = group.size() > 1 && group[0] == 'v' && absl::ascii_isdigit(group[1]);
  const KindEntry* found = nullptr;
  for (const KindEntry& entry : entries_) {
    const bool is_in_group = group.empty() || group == entry.type.group ||
                             (has_version && group.substr(group.find('.') + 1) == entry.type.group);
    if (!is_in_group || (parts.first != absl::AsciiStrToLower(entry.type.kind) &&
                         std::ranges::count(entry.names, parts.first) == 0))
      continue;
    if (found != nullptr) {
      return absl::InvalidArgumentError(absl::StrCat(
          Quoted(text), " may be ", FullNameOf(found->type), " or ", FullNameOf(entry.type)));
    }
    found = &entry;
  }
  return found;
}

std::string FullNameOf(const GroupKind& type) {
  return absl::StrCat(type.kind, type.group.empty() ? "" : ".", type.group);
}

}  // namespace plimsoll::kube
