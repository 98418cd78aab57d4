#include "kube/convert/selectors.h"

#include <regex>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace plimsoll::kube {
namespace {

bool IsLabelValue(absl::string_view text) {
  constexpr size_t kLongest = 63;
  const auto is_alphanumeric = [](char c) { return absl::ascii_isalnum(c); };
  const auto is_inner = [&](char c) {
    return is_alphanumeric(c) || c == '-' || c == '_' || c == '.';
  };
  return text.empty() || (text.size() <= kLongest && is_alphanumeric(text.front()) &&
                          is_alphanumeric(text.back()) && std::ranges::all_of(text, is_inner));
}

absl::Status CheckValueCount(const Requirement& requirement) {
  const size_t count = requirement.values.size();
  switch (requirement.op) {
    case SelectorOperator::kIn:
    case SelectorOperator::kNotIn:
      return count > 0 ? absl::OkStatus() : FieldError("values", "In and NotIn need at least one");
    case SelectorOperator::kExists:
    case SelectorOperator::kDoesNotExist:
      return count == 0 ? absl::OkStatus()
                        : FieldError("values", "Exists and DoesNotExist take none");
    case SelectorOperator::kGt:
    case SelectorOperator::kLt:
      break;
  }
  return count == 1 ? absl::OkStatus() : FieldError("values", "Gt and Lt take exactly one");
}

// Reads one requirement and its comma off the front of `text`.
std::optional<Requirement> ConsumeRequirement(std::string& text) {
  static const auto* const kPattern = new std::regex(
      R"(^\s*(!?)\s*([^\s!=<>(),]+)(?:\s*(==?|!=|<|>)\s*([^\s,]*)|\s+(in|notin)\s*\(([^()]*)\))?\s*(?:$|,(?!\s*$)))");
  std::smatch parts;
  if (!std::regex_search(text, parts, *kPattern)) return std::nullopt;
  const std::string op = parts.str(3) + parts.str(5);
  const bool negated = parts.length(1) > 0;
  Requirement requirement{.key = parts.str(2)};
  if (op.empty()) {
    requirement.op = negated ? SelectorOperator::kDoesNotExist : SelectorOperator::kExists;
  } else {
    if (negated) return std::nullopt;
    if (op == "!=" || op == "notin") requirement.op = SelectorOperator::kNotIn;
    if (op == "<") requirement.op = SelectorOperator::kLt;
    if (op == ">") requirement.op = SelectorOperator::kGt;
    requirement.values = absl::StrSplit(parts.str(4) + parts.str(6), ',');
    for (std::string& value : requirement.values) absl::StripAsciiWhitespace(&value);
  }
  text = parts.suffix();
  return requirement;
}

bool IsLabelKey(absl::string_view text) {
  constexpr size_t kLongestPrefix = 253;
  if (const size_t slash = text.find('/'); slash != absl::string_view::npos) {
    if (slash == 0 || slash > kLongestPrefix ||
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") != slash) {
      return false;
    }
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && IsLabelValue(text);
}

}  // namespace

absl::Status ConvertOperator(const std::string& op, SelectorOperator& out) {
  constexpr std::array<absl::string_view, 6> kNames = {"In",           "NotIn", "Exists",
                                                       "DoesNotExist", "Gt",    "Lt"};
  return ConvertName("operator", op, kNames, out);
}

absl::Status ConvertRequirement(const k8s::Requirement& requirement, Requirement& out) {
  out.key = requirement.key();
  out.values.assign(requirement.values().begin(), requirement.values().end());
  return ConvertOperator(requirement.operator_(), out.op);
}

absl::Status CheckOnLabel(const Requirement& requirement) {
  if (!IsLabelKey(requirement.key))
    return FieldError("key", Quoted(requirement.key) + " is not a label key");
  for (const std::string& value : requirement.values) {
    if (!IsLabelValue(value)) return FieldError("values", Quoted(value) + " is not a label value");
  }
  return CheckValueCount(requirement);
}

absl::Status ConvertLabelSelector(const k8s::LabelSelector& selector, LabelSelector& out) {
  for (const auto& [key, value] : selector.match_labels())
    out.push_back({key, SelectorOperator::kIn, {value}});
  // A protobuf map has no fixed order, and equal selectors must compare equal.
  std::ranges::sort(out);
  return ForEachItem("matchExpressions", selector.match_expressions(), [&](const auto& each) {
    PLIMSOLL_RETURN_IF_ERROR(ConvertRequirement(each, out.emplace_back()));
    if (out.back().op == SelectorOperator::kGt || out.back().op == SelectorOperator::kLt) {
      return FieldError("operator", "Gt and Lt are for nodes only");
    }
    return CheckValueCount(out.back());
  });
}

absl::StatusOr<LabelSelector> ParseSelector(absl::string_view text) {
  // std::regex recurses for each character.
  constexpr size_t kLongest = 2048;
  if (text.size() > kLongest) return absl::InvalidArgumentError("is longer than 2048 bytes");
  LabelSelector selector;
  for (std::string rest(text); selector.empty() || !rest.empty();) {
    const std::optional<Requirement> requirement = ConsumeRequirement(rest);
    if (!requirement || !CheckOnLabel(*requirement).ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quoted(text), " is not a label selector such as pool=batch"));
    }
    selector.push_back(*requirement);
  }
  return selector;
}

std::string FormatSelector(const LabelSelector& selector) {
  return absl::StrJoin(selector, ",", [](std::string* text, const Requirement& each) {
    absl::StrAppend(text, each.op == SelectorOperator::kDoesNotExist ? "!" : "", each.key);
    const bool is_in = each.op == SelectorOperator::kIn;
    if (is_in && each.values.size() == 1) {
      absl::StrAppend(text, "=", each.values[0]);
    } else if (!each.values.empty()) {
      absl::StrAppend(text, is_in ? " in (" : " notin (", absl::StrJoin(each.values, ","), ")");
    }
  });
}

}  // namespace plimsoll::kube
