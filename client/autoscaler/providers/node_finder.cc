#include "client/autoscaler/providers/node_finder.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace plimsoll::autoscaler {
namespace {

std::string LastSegmentOf(const std::string& id) {
  return absl::AsciiStrToLower(id.substr(id.rfind('/') + 1));
}

}  // namespace

NodeFinder::NodeFinder(const Nodes& nodes) {
  for (const NodePointer& node : nodes) {
    if (!node->provider_id.empty())
      by_last_segment_[LastSegmentOf(node->provider_id)].push_back(node);
  }
}

std::string NodeFinder::Comparable(const std::string& id) {
  return id.starts_with("azure://") ? absl::AsciiStrToLower(id) : id;
}

bool NodeFinder::IsBare(const std::string& id) {
  const std::vector<absl::string_view> parts = absl::StrSplit(id, '/', absl::SkipEmpty());
  return parts.size() == 1 || (parts.size() == 2 && absl::EndsWith(parts[0], ":"));
}

Nodes NodeFinder::Resembling(const std::string& id) const {
  const auto found = by_last_segment_.find(LastSegmentOf(id));
  return found == by_last_segment_.end() ? Nodes() : found->second;
}

Nodes NodeFinder::WithId(const std::string& id) const {
  Nodes nodes = Resembling(id);
  std::erase_if(nodes, [wanted = Comparable(id)](const NodePointer& node) {
    return Comparable(node->provider_id) != wanted;
  });
  return nodes;
}

}  // namespace plimsoll::autoscaler
