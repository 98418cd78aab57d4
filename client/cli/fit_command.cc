#include "client/cli/fit_command.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/cluster_source.h"
#include "client/cli/fit_output.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "kube/files/workload_file.h"

namespace plimsoll::cli {
namespace {

struct FitOptions {
  std::vector<std::string> files;
  std::string name_space;
  std::string output;
  ClusterSource source;

  void AddFlags(FlagSet& flags) {
    flags.AddEach(
        "-f,--filename", "FILE",
        [this](const std::string& path) {
          files.push_back(path);
          return absl::OkStatus();
        },
        "A manifest with workloads, or - for standard input. May be repeated");
    flags.Add("-n,--namespace", name_space, "For manifests that name none");
    flags.Add("-o,--output", output, "json, for programs");
    source.AddFlags(flags);
  }

  void Validate(Problems& problems) const {
    if (files.empty()) problems.emplace_back("-f: give a manifest, as in -f deployment.yaml");
    if (!output.empty() && output != "json") {
      problems.push_back(absl::StrCat("-o: ", Quoted(output), " is not json"));
    }
    source.Validate(problems);
  }
};

absl::StatusOr<std::vector<kube::WorkloadManifest>> LoadWorkloads(const FitOptions& options) {
  std::vector<kube::WorkloadManifest> workloads;
  for (const std::string& path : options.files) {
    PLIMSOLL_ASSIGN_OR_RETURN(auto loaded, kube::LoadWorkloadFile(path));
    std::ranges::move(loaded, std::back_inserter(workloads));
  }
  for (kube::WorkloadManifest& workload : workloads) {
    if (workload.name_space.empty()) workload.name_space = options.name_space;
    if (!options.name_space.empty() && workload.name_space != options.name_space) {
      return absl::InvalidArgumentError(
          absl::StrCat(workload.kind, " ", Quoted(workload.name), " is in namespace ",
                       Quoted(workload.name_space), ", but -n says ", Quoted(options.name_space)));
    }
  }
  return workloads;
}

absl::StatusOr<std::vector<FitResult>> Fit(const FitOptions& options) {
  PLIMSOLL_ASSIGN_OR_RETURN(auto workloads, LoadWorkloads(options));
  PLIMSOLL_ASSIGN_OR_RETURN(const ClusterSource::Opened cluster, options.source.Open());
  std::vector<FitResult> results;
  for (kube::WorkloadManifest& workload : workloads) {
    v1::FitRequest request;
    request.set_cluster(options.source.cluster_name);
    request.set_namespace_(workload.name_space.empty() ? cluster.default_namespace
                                                       : workload.name_space);
    *request.mutable_pod_template() = std::move(workload.pod_template);
    PLIMSOLL_ASSIGN_OR_RETURN(v1::FitResponse answer, cluster.estimator->Fit(request));
    results.push_back({workload.kind, request.namespace_(), workload.name, std::move(answer)});
  }
  return results;
}

}  // namespace

int RunFit(const std::vector<std::string>& arguments) {
  FitOptions options;
  FlagSet flags("plimsoll fit", "Prints how many more replicas of a workload fit in a cluster.");
  options.AddFlags(flags);
  Problems problems = flags.Parse(arguments);
  if (flags.HelpRequested()) {
    std::cout << flags.Help();
    return 0;
  }
  options.Validate(problems);
  for (const std::string& problem : problems) Fail(problem);
  if (!problems.empty()) return kExitError;

  const absl::StatusOr<std::vector<FitResult>> results = Fit(options);
  if (!results.ok()) return Fail(results.status().message());
  std::cout << (options.output == "json" ? FormatAsJson(*results) : FormatAsText(*results));
  return std::cout.flush() ? 0 : Fail("cannot write to standard output");
}

}  // namespace plimsoll::cli
