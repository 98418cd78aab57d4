#include "kube/scaling/priorities.h"

#include <re2/re2.h>

#include <map>
#include <memory>

#include "absl/strings/numbers.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/request_limits.h"
#include "kube/files/documents.h"
#include "kube/files/yaml_reader.h"

namespace plimsoll::kube {
namespace {

using Type = YamlNode::Type;
using Patterns = std::multimap<int, std::unique_ptr<RE2>>;

absl::Status AddPatterns(const YamlNode& document, ShouldStop should_stop, Patterns& out) {
  if (document.type != Type::kMapping)
    return ErrorAtLine(document.line, "must be a mapping from priorities to lists of patterns");
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(64 << 10);
  for (const auto& [key, list] : document.fields) {
    int priority = 0;
    if (!absl::SimpleAtoi(key, &priority))
      return ErrorAtLine(list->key_line, Quoted(key) + " is not a whole number");
    if (list->type == Type::kScalar || list->type == Type::kMapping)
      return ErrorAtLine(list->line, "must be a list of patterns");
    PLIMSOLL_RETURN_IF_ERROR(
        CheckLimit("patterns", out.size() + list->items.size(), kMaxPriorityPatterns));
    for (const YamlNode* item : list->items) {
      if (should_stop()) return OutOfTime();
      auto pattern = std::make_unique<RE2>(std::string(item->text), options);
      if (item->type != Type::kScalar || !pattern->ok())
        return ErrorAtLine(item->line, Quoted(item->text) + " is not a regular expression");
      out.emplace(priority, std::move(pattern));
    }
  }
  return document.RequireDistinctKeys();
}

}  // namespace

absl::Status AssignPriorities(const std::string& yaml, std::vector<scaling::NodeGroup>& groups,
                              ShouldStop should_stop) {
  Patterns patterns;
  PLIMSOLL_RETURN_IF_ERROR(
      ReadYamlText(yaml, [&](const YamlNode& document, const YamlNode* /*list*/) {
        return should_stop() ? OutOfTime() : AddPatterns(document, should_stop, patterns);
      }));
  for (const auto& [priority, pattern] : patterns) {
    for (scaling::NodeGroup& group : groups) {
      if (should_stop()) return OutOfTime();
      if (priority >= -1 && RE2::PartialMatch(group.name, *pattern)) group.priority = priority;
    }
  }
  return absl::OkStatus();
}

absl::Status AssignPriorities(const Snapshot& snapshot, const std::string& name_space,
                              std::vector<scaling::NodeGroup>& groups, ShouldStop should_stop) {
  const std::string home = name_space.empty() ? "kube-system" : name_space;
  const std::string what =
      absl::StrCat("ConfigMap ", ExpanderPriorities::kName, " in namespace ", Quoted(home));
  if (snapshot.Hides(Kind::kConfigMap))
    return absl::PermissionDeniedError("not allowed to read " + what);
  const ExpanderPriorities* config = snapshot.All<ExpanderPriorities>().Find(home);
  if (config == nullptr) return absl::NotFoundError("there is no " + what);
  return WithContext(what, AssignPriorities(config->yaml, groups, should_stop));
}

absl::StatusOr<std::string> LoadPriorities(const std::string& path) {
  std::string yaml;
  const auto read = [&](const YamlNode& document, const YamlNode* /*list*/) {
    if (const YamlNode* data = document.Find("data")) {
      yaml = std::string(data->TextOf("priorities"));
      return absl::OkStatus();
    }
    Patterns patterns;
    absl::Status status = AddPatterns(document, internal::NeverStop, patterns);
    Json lists = Json::object();
    for (const auto& [priority, pattern] : patterns)
      lists[absl::StrCat(priority)].push_back(pattern->pattern());
    yaml = FormatYaml(lists);
    return status;
  };
  PLIMSOLL_RETURN_IF_ERROR(ReadYamlFile(path, read));
  if (yaml.empty()) return absl::InvalidArgumentError(path + ": holds no priorities");
  return yaml;
}

}  // namespace plimsoll::kube
