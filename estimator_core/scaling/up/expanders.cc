#include "estimator_core/scaling/up/expanders.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::scaling {
namespace {

// For an option that an expander cannot judge. It drops out, unless all do.
constexpr double kWorst = std::numeric_limits<double>::infinity();

// For the work placed, so that a cheap group does not win by placing little.
double PriceOf(const Option& option) {
  constexpr double kBytesWorthACore = 4.0 * (1 << 30);
  constexpr double kCoresWorthAPod = 0.001;
  if (!option.group->hourly_price) return kWorst;
  return *option.group->hourly_price * option.nodes /
         (option.cpu / 1000 + option.memory / kBytesWorthACore +
          static_cast<double>(option.pods) * kCoresWorthAPod);
}

double CostOf(const Option& option, Expander expander) {
  if (expander == Expander::kMostPods) return -static_cast<double>(option.pods);
  if (expander == Expander::kLeastWaste) return option.Waste();
  if (expander == Expander::kLeastNodes) return option.nodes;
  if (expander == Expander::kPrice) return PriceOf(option);
  return option.group->priority ? -static_cast<double>(*option.group->priority) : kWorst;
}

}  // namespace

absl::StatusOr<std::vector<Expander>> ParseExpanders(absl::string_view list) {
  std::vector<Expander> chain;
  for (const absl::string_view written : absl::StrSplit(list, ',')) {
    const absl::string_view name = absl::StripAsciiWhitespace(written);
    const auto* known = std::ranges::find(kExpanderNames, name);
    if (known == kExpanderNames.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quoted(name), " is not one of ", absl::StrJoin(kExpanderNames, ", ")));
    }
    const auto expander = static_cast<Expander>(known - kExpanderNames.begin());
    if (std::ranges::count(chain, Expander::kRandom) > 0)
      return absl::InvalidArgumentError("random leaves one group, so it must come last");
    if (std::ranges::count(chain, expander) > 0)
      return absl::InvalidArgumentError(Quoted(name) + " is given twice");
    chain.push_back(expander);
  }
  return chain;
}

void Option::Add(const Amounts& footprint, int64_t count) {
  pods += count;
  cpu += static_cast<double>(count) * static_cast<double>(AmountOf(footprint, kCpu));
  memory += static_cast<double>(count) * static_cast<double>(AmountOf(footprint, kMemory));
}

double Option::Waste() const {
  const auto idle = [&](double used, double each) {
    return each > 0 ? 1 - used / (each * nodes) : 0;
  };
  return idle(cpu, node_cpu) + idle(memory, node_memory);
}

std::vector<Option> BestOf(std::vector<Option> options, absl::Span<const Expander> chain,
                           std::mt19937_64& random) {
  for (const Expander expander : chain) {
    if (options.size() <= 1) break;
    if (expander == Expander::kRandom) return {options[random() % options.size()]};
    double least = kWorst;
    for (const Option& option : options) least = std::min(least, CostOf(option, expander));
    // Rounding must not decide between equals.
    const double enough = least + std::abs(least) * 1e-12;
    std::erase_if(options, [&](const Option& option) { return CostOf(option, expander) > enough; });
  }
  return options;
}

}  // namespace plimsoll::scaling
