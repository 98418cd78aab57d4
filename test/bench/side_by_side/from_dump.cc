#include "test/bench/side_by_side/from_dump.h"

#include <yaml.h>

#include <iostream>
#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "test/bench/requests.h"

namespace plimsoll::bench {
namespace {

using test::Arguments;
using test::operator+;  // NOLINT(misc-unused-using-decls): it is used.

struct Question {
  const char* name;
  // For the CLI, with @ for the cluster's folder.
  const char* command;
  bool needs_devices = false;
  // It runs once, and the time includes the CLI's.
  bool is_slow = false;
};

constexpr Question kQuestions[] = {
    {"`fit`", "fit -f @plain.json"},
    {"`fit`, two spreads", "fit -f @two-spreads.json"},
    {"`fit`, a set of 64 workloads", "fit --together -f @set.json"},
    {"`fit --preempt`", "fit --preempt -f @urgent.json"},
    {"`survive`, one zone", "survive --lose topology.kubernetes.io/zone=east-a --suggest-time=0"},
    {"`survive --each` node", "survive --each kubernetes.io/hostname --suggest-time=0"},
    {"`rollout`, 200 workloads", "rollout -f @release.json --suggest-time=0"},
    {"`hpa -A`", "hpa -A"},
    {"`scale-up`", "scale-up --node-groups @node-groups.json"},
    {"`scale-up --cheapest`", "scale-up --cheapest --node-groups @node-groups.json"},
    {"`scale-down`", "scale-down --node-groups @node-groups.json"},
    {.name = "`consolidate`",
     .command = "consolidate --node-groups @node-groups.json",
     .is_slow = true},
    {.name = "`report -o html`",
     .command = "report -o html --node-groups @node-groups.json",
     .is_slow = true},
    {"`fit`, 2 of 8 GPUs with a selector and a constraint", "fit -f @gpus.json", true},
    {"`fit`, gangs of 64 GPU pods in a rack",
     "fit --together --within cloud.example/rack -f @gang.json", true}};

// Returns the first line that it prints.
std::string RunCli(const Arguments& arguments) {
  const test::Finished run = test::RunToEnd(Arguments{test::ProgramPath("plimsoll")} + arguments);
  // 1 is an answer of no.
  if (run.exit_code > 1) throw std::runtime_error(arguments[0] + " failed: " + run.errors);
  return run.output.substr(0, run.output.find('\n'));
}

double SecondsFor(const std::function<void()>& action) {
  const Clock::time_point start = Clock::now();
  action();
  return SecondsSince(start);
}

void PassOverYaml(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fopen(path.c_str(), "r"), fclose);
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_file(&parser, file.get());
  for (bool has_ended = false; !has_ended;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) throw std::runtime_error(path + " is not YAML");
    has_ended = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
}

DumpFigure TimeReading(const LivedIn& files, const std::string& form, int runs) {
  const std::string dump = files.Dump(form);
  DumpFigure figure;
  Samples ours;
  Samples bare;
  for (int run = 0; run < runs; ++run) {
    ours.Add(SecondsFor([&] { figure.said = RunCli({"fit", "--cpu=1", "--snapshot", dump}); }));
    if (form == "yaml") bare.Add(SecondsFor([&] { PassOverYaml(dump); }));
  }
  figure.seconds = ours.Percentile(50);
  if (!bare.empty()) figure.floor = bare.Percentile(50);
  return figure;
}

// An estimator that serves the dump, and logs how long each call took.
class Answerer {
 public:
  Answerer(const Settings& settings, const LivedIn& files, bool with_devices)
      : files_(files),
        server_(
            Arguments{settings.estimator, absl::StrCat("--cluster-name=", kClusterName), "-v=2",
                      "--grpc-bind-address=127.0.0.1", "--metrics-bind-address=0",
                      "--health-probe-bind-address=0", "--scheduler-estimator-timeout=5m",
                      "--snapshot", files.Dump("json")} +
                (with_devices ? Arguments{"--snapshot", files.Path("devices.json")} : Arguments()),
            PlainRequest(0)) {}

  DumpFigure Time(const Question& question, int runs) {
    Arguments command = {absl::StrCat("--estimator-address=127.0.0.1:", server_.port()),
                         "--scheduler-estimator-timeout=5m"};
    Arguments words = absl::StrSplit(question.command, ' ');
    for (std::string& word : words) absl::StrReplaceAll({{"@", files_.Path("")}}, &word);
    DumpFigure figure;
    Samples samples;
    // A running estimator has had calls before, whose work on the snapshot it keeps.
    if (!question.is_slow) RunCli(words + command);
    for (int run = 0; run < (question.is_slow ? 1 : runs); ++run) {
      const size_t logged = server_.process().Errors().size();
      const double seconds = SecondsFor([&] { figure.said = RunCli(words + command); });
      samples.Add(question.is_slow ? seconds
                                   : SecondsIn(server_.process().Errors().substr(logged)));
    }
    figure.seconds = samples.Percentile(50);
    return figure;
  }

 private:
  static double SecondsIn(const std::string& log) {
    absl::Duration all;
    for (const absl::string_view part : absl::StrSplit(log, "took=\"")) {
      if (absl::Duration took; absl::ParseDuration(part.substr(0, part.find('"')), &took))
        all += took;
    }
    if (all == absl::ZeroDuration()) throw std::runtime_error("no call was logged: " + log);
    return absl::ToDoubleSeconds(all);
  }

  const LivedIn& files_;
  Contender server_;
};

std::vector<DumpFigure> MeasureAtOneSize(const Settings& settings, int nodes,
                                         const std::string& part) {
  const LivedIn files(settings.folder, nodes);
  std::vector<DumpFigure> figures;
  const auto add = [&](const std::string& name, const std::function<DumpFigure()>& measure) {
    if (!absl::StrContains(name, part)) return;
    std::cerr << nodes << " nodes: " << name << "\n";
    figures.emplace_back(measure()).name = name;
  };
  add("Reading kubectl's JSON", [&] { return TimeReading(files, "json", settings.starts); });
  add("Reading kubectl's YAML", [&] { return TimeReading(files, "yaml", settings.starts); });
  std::array<std::optional<Answerer>, 2> servers;
  for (const Question& question : kQuestions) {
    add(question.name, [&] {
      std::optional<Answerer>& server = servers.at(question.needs_devices ? 1 : 0);
      if (!server) server.emplace(settings, files, question.needs_devices);
      return server->Time(question, settings.starts);
    });
  }
  return figures;
}

}  // namespace

std::vector<DumpFigure> MeasureFromDump(const Settings& settings, const std::string& part) {
  constexpr int kFewestNodes = 15;
  const std::vector<DumpFigure> small =
      MeasureAtOneSize(settings, std::max(settings.nodes / 10, kFewestNodes), part);
  std::vector<DumpFigure> figures = MeasureAtOneSize(settings, settings.nodes, part);
  for (size_t i = 0; i < figures.size(); ++i) figures[i].seconds_at_a_tenth = small[i].seconds;
  return figures;
}

}  // namespace plimsoll::bench
