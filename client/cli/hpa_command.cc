#include <algorithm>
#include <cmath>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cli/commands.h"
#include "client/cli/estimator_source.h"
#include "client/cli/gate.h"
#include "client/cli/hpa_output.h"
#include "client/cli/kinds_option.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/hpa/autoscaler.h"
#include "kube/api/names.h"
#include "support/log.h"

namespace plimsoll::cli {
namespace {

constexpr const char* kHpaHelp =
    R"(Prints what each HorizontalPodAutoscaler will ask for and why, and whether its maximum fits.

  plimsoll hpa web -n shop
  plimsoll hpa -A --load 2x
  plimsoll hpa -A --require-max --together

Exits with 1 if --require-max finds a maximum out of reach, and with 2 if it cannot tell.
)";

absl::Status ParseLoad(const std::string& text, double& load) {
  const std::string lower = absl::AsciiStrToLower(text);
  if (absl::SimpleAtod(absl::StripSuffix(lower, "x"), &load) && load >= 0 && load <= 1e6)
    return absl::OkStatus();
  return absl::InvalidArgumentError(Quoted(text) + " is not a factor such as 2x or 0.5x");
}

struct HpaOptions {
  std::vector<std::string> names;
  std::string name_space;
  bool all_namespaces = false;
  hpa::Settings settings;
  bool require_max = false;
  bool together = false;
  bool strict = false;
  bool explain = false;
  std::string output;
  KindsOption kinds;
  ClusterSource cluster;
  // The estimator has to read pods and metrics first.
  EstimatorSource estimator{.client = {.timeout = absl::Minutes(2)}};

  void AddFlags(FlagSet& flags) {
    flags.AddArguments(names);
    flags.Add("-n,--namespace", name_space, "Default: the kubeconfig context's");
    flags.Add("-A,--all-namespaces", all_namespaces, "List the autoscalers of every namespace");
    flags.AddEach(
        "--load", "FACTOR",
        [this](const std::string& text) { return ParseLoad(text, settings.load); },
        "Decide as if every usage and metric were this many times as high, such as 2x");
    flags.Add("--require-max", require_max, "Exit with 1 if any maximum is out of reach");
    flags.Add("--together", together, "With --require-max: all the maximums must fit at once");
    flags.Add("--strict", strict, "Exit with 2 if any headroom is not exact");
    flags.Add("--explain", explain, "Show the arithmetic of each, and not only when there is one");
    flags.Add("-o,--output", output, "json or yaml, for programs");
    kinds.AddFlag(flags);
    flags.Section("kube-controller-manager's settings");
    const auto names_of = [](const std::string& name) {
      return absl::StrCat("--", name, ",--horizontal-pod-autoscaler-", name);
    };
    flags.Add(names_of("tolerance"), settings.tolerance,
              "How far from 1 a ratio may be with no change");
    flags.Add(names_of("cpu-initialization-period"), settings.cpu_initialization_period,
              "How long after a pod's start its CPU samples are doubted");
    flags.Add(names_of("initial-readiness-delay"), settings.initial_readiness_delay,
              "A pod that turned unready this soon after its start was never ready");
    flags.Add(names_of("downscale-stabilization"), settings.downscale_stabilization,
              "How long a higher proposal holds a scale-down back");
    cluster.AddFlags(flags);
    estimator.AddFlags(flags);
  }

  void Validate(Problems& problems) const {
    if (names.size() > 1) problems.emplace_back("give at most one name");
    if (!names.empty()) kube::RequireName("NAME", names[0], problems);
    if (!name_space.empty()) kube::RequireName("-n", name_space, problems);
    if (all_namespaces && !name_space.empty()) problems.emplace_back("choose one of -n and -A");
    if (std::isnan(settings.tolerance) || settings.tolerance < 0)
      problems.emplace_back("--tolerance: must be 0 or more");
    for (const auto& [flag, period] :
         {std::pair("--cpu-initialization-period", settings.cpu_initialization_period),
          std::pair("--initial-readiness-delay", settings.initial_readiness_delay),
          std::pair("--downscale-stabilization", settings.downscale_stabilization)}) {
      if (period < absl::ZeroDuration())
        problems.push_back(absl::StrCat(flag, ": must not be negative"));
    }
    ValidateOutput(output, problems);
    kinds.ValidateForAutoscalers(estimator.address, problems);
    estimator.ValidateAsOnlySource(cluster, problems);
  }
};

absl::StatusOr<v1::ExplainHpasResponse> Ask(const HpaOptions& options) {
  v1::ExplainHpasRequest request;
  request.set_cluster(options.estimator.cluster_name);
  if (!options.all_namespaces) {
    PLIMSOLL_ASSIGN_OR_RETURN(*request.mutable_namespace_(),
                              options.estimator.NamespaceOr(options.name_space, options.cluster));
  }
  if (!options.names.empty()) request.set_name(options.names[0]);
  const hpa::Settings& settings = options.settings;
  request.set_load(settings.load);
  request.set_tolerance(settings.tolerance);
  request.set_cpu_initialization_period_seconds(
      absl::ToDoubleSeconds(settings.cpu_initialization_period));
  request.set_initial_readiness_delay_seconds(
      absl::ToDoubleSeconds(settings.initial_readiness_delay));
  request.set_downscale_stabilization_seconds(
      absl::ToDoubleSeconds(settings.downscale_stabilization));

  Needs needs{.hpas = kube::HpaScope{request.namespace_(), request.name()}};
  PLIMSOLL_ASSIGN_OR_RETURN(needs.hpas->kinds, options.kinds.Load());
  PLIMSOLL_ASSIGN_OR_RETURN(const auto estimator, options.estimator.Open(options.cluster, needs));
  PLIMSOLL_ASSIGN_OR_RETURN(v1::ExplainHpasResponse response, estimator->ExplainHpas(request));
  if (!response.items().empty() || !response.set_aside().empty()) return response;
  const std::string none = absl::StrCat(
      "there is no HorizontalPodAutoscaler",
      options.all_namespaces
          ? ""
          : " in namespace " + Quoted(request.namespace_()) + "; -A looks in all",
      options.cluster.snapshot_files.empty() ? ""
                                             : "; `plimsoll snapshot` saves them only with --hpa");
  // A slip in the namespace must not pass a gate.
  if (options.require_max) return absl::NotFoundError(none);
  Warn(none);
  return response;
}

// Empty if all that must fit does.
std::string ShortfallIn(const v1::ExplainHpasResponse& response, bool together) {
  const auto out_of_reach = std::ranges::count_if(response.items(), [](const v1::Hpa& each) {
    return each.has_headroom() && each.headroom().reachable_replicas() < each.max_replicas();
  });
  if (out_of_reach > 0) return absl::StrCat("maximums out of reach: ", out_of_reach);
  if (!response.together().has_limited_by()) return "";
  const std::string only_alone = "each maximum fits alone, but not all at once: limited by " +
                                 Printable(response.together().limited_by().message());
  if (!together) Warn(only_alone + "; --together makes that fail");
  return together ? only_alone : "";
}

int ExitCodeFor(const HpaOptions& options, const v1::ExplainHpasResponse& response) {
  Gate gate(options.require_max, options.strict);
  gate.Add(response.freshness());
  for (const v1::Hpa& hpa : response.items()) {
    // One that has its maximum already needs no count.
    const v1::HpaHeadroom& headroom = hpa.headroom();
    if (!hpa.has_headroom() || headroom.placed_replicas() >= hpa.max_replicas()) continue;
    gate.Add(absl::StrCat("the headroom of ", hpa.namespace_(), "/", hpa.name()), headroom.exact(),
             headroom.not_modelled());
  }
  const int code =
      gate.ExitCode(options.require_max ? ShortfallIn(response, options.together) : "");
  const bool knows_all =
      response.set_aside().empty() && std::ranges::all_of(response.items(), &v1::Hpa::has_headroom);
  const bool must_know = options.strict || (options.require_max && code == 0);
  return must_know && !knows_all ? Fail("the headroom is unknown for some autoscalers") : code;
}

}  // namespace

int RunHpa(const std::vector<std::string>& arguments) {
  HpaOptions options;
  FlagSet flags("plimsoll hpa [NAME]", kHpaHelp);
  options.AddFlags(flags);
  const auto validate = [&](Problems& problems) { options.Validate(problems); };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  const absl::StatusOr<v1::ExplainHpasResponse> response = Ask(options);
  if (!response.ok()) return Fail(response.status().message());
  std::ranges::for_each(response->set_aside(), Warn);
  const double load = options.settings.load;
  std::cout << (options.output.empty()
                    ? HpasAsText(*response, load, options.explain)
                    : FormatDocument(HpasAsDocument(*response, load), options.output));
  return FlushOutput(ExitCodeFor(options, *response));
}

}  // namespace plimsoll::cli
