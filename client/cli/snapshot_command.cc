#include <algorithm>
#include <csignal>
#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cli/cluster_source.h"
#include "client/cli/commands.h"
#include "client/cli/kinds_option.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "kube/files/snapshot_writer.h"
#include "kube/kinds/saved_workloads.h"

namespace plimsoll::cli {
namespace {

constexpr const char* kSnapshotHelp =
    R"(Saves what estimates need of a cluster, for --snapshot to read. It holds names, labels,
resources, scheduling rules and a hash of each pod template, and no environment values, commands
or images.

  plimsoll snapshot > cluster.yaml
  plimsoll snapshot cluster.json
)";

// Adds what is no object of the snapshot's own kinds.
void AddExtras(const ClusterSource& cluster, const std::shared_ptr<const kube::KindTable>& table,
               Extras& extras, kube::SnapshotWriter& writer) {
  const kube::SavedWorkloads custom = cluster.snapshot_files.empty()
                                          ? kube::SaveWorkloads(*table, *cluster.Objects(table))
                                          : kube::SaveWorkloads(*table, extras.custom);
  std::ranges::for_each(custom.warnings, Warn);
  internal::Deployed deployed = *extras.deployed;
  if (cluster.snapshot_files.empty()) {
    for (const kube::KeptObject& object : custom.objects) deployed.Add(object.manifest());
  }
  for (const kube::Json& manifest : extras.hpas.ToManifests()) writer.AddOther(manifest);
  for (const kube::Json& manifest : custom.manifests) writer.AddOther(manifest);
  for (const kube::Json& manifest : deployed.ToManifests()) writer.AddOther(manifest);
}

}  // namespace

int RunSnapshot(const std::vector<std::string>& arguments) {
  std::vector<std::string> files;
  std::string output;
  bool with_hpas = false;
  KindsOption kinds;
  ClusterSource cluster;
  FlagSet flags("plimsoll snapshot [FILE]", kSnapshotHelp);
  flags.AddArguments(files);
  flags.Add("-o,--output", output, "yaml or json. Default: yaml, unless FILE ends in .json");
  flags.Add("--hpa", with_hpas,
            "Also save HorizontalPodAutoscalers and their metrics, for `plimsoll hpa`");
  kinds.AddFlag(flags);
  cluster.AddFlags(flags);
  const auto validate = [&](Problems& problems) {
    cluster.Validate(problems);
    if (output.empty())
      output = !files.empty() && absl::EndsWith(absl::StripSuffix(files[0], ".gz"), ".json")
                   ? "json"
                   : "yaml";
    if (output != "yaml" && output != "json")
      problems.push_back(absl::StrCat("-o: ", Quoted(output),
                                      " is not yaml or json; a file's name goes by itself"));
    if (files.size() > 1) problems.emplace_back("give at most one file");
  };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  const auto table = kinds.Load();
  if (!table.ok()) return Fail(table.status().message());
  kube::SnapshotWriter writer(output == "json");
  Needs needs{.kinds = {kAllKinds.begin(), kAllKinds.end()},
              .scope = {.with_finished_pods = with_hpas},
              .deployed = std::set<std::string>(),
              .custom_kinds = *table};
  if (with_hpas) needs.hpas = {.with_pods = false, .kinds = *table};
  Extras extras;
  if (const absl::Status status = cluster.Read(needs, writer, extras); !status.ok())
    return Fail(status.message());
  AddExtras(cluster, *table, extras, writer);
  for (const Kind kind : writer.hidden())
    Warn(absl::StrCat("not allowed to read ", NamesOf(kind).plural, "; the snapshot says so"));
  if (files.empty() || files[0] == "-") {
    writer.WriteTo([](absl::string_view text) { std::cout << text; });
    return FlushOutput(0);
  }
  // A limit on file sizes then fails the write, which takes its unfinished file away.
  std::signal(SIGXFSZ, SIG_IGN);
  const absl::Status saved =
      kube::ReplaceFile(files[0], [&](kube::WriteText write) { writer.WriteTo(write); });
  return saved.ok() ? 0 : Fail(saved.message());
}

}  // namespace plimsoll::cli
