#include "client/cli/fit_output.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "support/log.h"

namespace plimsoll::cli {

std::string FormatAsText(const std::vector<FitResult>& results) {
  std::string text;
  for (const auto& [kind, name_space, name, answer] : results) {
    absl::StrAppend(&text, Printable(absl::StrCat(kind, " ", name_space, "/", name)), ": ",
                    answer.replicas(),
                    answer.replicas() == 1 ? " more replica fits\n" : " more replicas fit\n");
    if (!answer.not_modelled().empty()) {
      absl::StrAppend(&text, "  Fewer may, as the count leaves out: ",
                      Printable(absl::StrJoin(answer.not_modelled(), ", ")), "\n");
    }
  }
  return text;
}

std::string FormatAsJson(const std::vector<FitResult>& results) {
  using Json = nlohmann::ordered_json;
  Json items = Json::array();
  for (const auto& [kind, name_space, name, answer] : results) {
    items.push_back({{"kind", kind},
                     {"namespace", name_space},
                     {"name", name},
                     {"replicas", answer.replicas()},
                     {"notModelled", answer.not_modelled()}});
  }
  const Json document = items.size() == 1 ? items[0] : Json{{"items", items}};
  return document.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace plimsoll::cli
