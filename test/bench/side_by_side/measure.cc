#include "test/bench/side_by_side/measure.h"

#include <csignal>
#include <iostream>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "server/handlers/karmada_request.h"
#include "test/bench/requests.h"

namespace plimsoll::bench {
namespace {

using test::Arguments;
using test::operator+;  // NOLINT(misc-unused-using-decls): it is used.

constexpr int kCallers = 16;
constexpr int kPlanners = 32;
constexpr int kChangesPerSecond = 500;
constexpr int kProbeChanges = 1000;

struct Loads {
  Load plain{Method::kReplicas, PlainRequest, 100'000};
  Load affinity{Method::kReplicas, AffinityRequest, 100'000};
  Load assumed{Method::kReplicas, AssumedRequest, 5'000};
  Load fit{Method::kFit, FitRequest, 20'000};
  Load sets{Method::kSets, SetsRequest, 5'000};
  Load random_sets{Method::kSets, RandomSetsRequest, 20};
};

void Say(const std::string& step) { std::cerr << step << "\n"; }

// Karmada's estimator takes these, and has no flag for the address of its gRPC port.
Arguments CommandFor(const std::string& program, bool is_ours) {
  Arguments command = {program, "--metrics-bind-address=0", "--health-probe-bind-address=0",
                       "--feature-gates=SchedulingOvercommitProtection=true"};
  if (is_ours) command.emplace_back("--grpc-bind-address=127.0.0.1");
  return command;
}

class Run {
 public:
  explicit Run(const Settings& settings)
      : settings_(settings),
        cluster_(LivedIn(settings.folder, settings.nodes)),
        floor_({"/proc/self/exe", "--floor"}, PlainRequest(0)) {}

  Comparison Compare() {
    result_.pods = cluster_.pods();
    Say("the floor");
    result_.floor.calls_per_second = floor_.CallsPerSecond(loads_.plain, kCallers, Seconds());
    TimeUnderChurn(floor_, result_.floor);
    result_.ours = Measure(settings_.estimator, /*is_ours=*/true);
    if (!settings_.peer.empty()) result_.peer = Measure(settings_.peer, /*is_ours=*/false);
    result_.floor.peak_mebibytes = floor_.PeakMebibytes();
    return result_;
  }

 private:
  double Seconds() const { return settings_.seconds; }

  Figures Measure(const std::string& program, bool is_ours) {
    Figures figures;
    Say(program + ": starts");
    std::optional<Contender> server;
    for (int i = 0; i < settings_.starts; ++i) {
      server.reset();
      if (is_ours) {
        const LiveCluster::Download download = cluster_.DownloadLists();
        result_.floor.start.Add(download.seconds);
        result_.list_bytes = download.bytes;
      }
      server.emplace(
          CommandFor(program, is_ours) + Arguments{absl::StrCat("--cluster-name=", kClusterName),
                                                   "--kubeconfig=" + cluster_.kubeconfig()},
          PlainRequest(0));
      figures.start.Add(server->seconds_to_first_answer());
    }
    Say(program + ": calls");
    figures.first_answer = server->Ask(Method::kReplicas, loads_.plain.requests.front());
    // Karmada answers before it has taken in all the pods.
    server->Time(loads_.plain, Seconds());
    RecordAnswers(*server, figures);
    figures.calls_per_second = server->CallsPerSecond(loads_.plain, kCallers, Seconds());
    TimeCalls(*server, is_ours, figures);
    Say(program + ": events and churn");
    const int32_t slots = server->Ask(Method::kReplicas, LiveCluster::ProbeRequest());
    cluster_.ToggleProbe(kProbeChanges, [&](bool exists) {
      figures.event_to_answer.Add(AwaitProbe(*server, exists ? slots - 1 : slots));
    });
    TimeUnderChurn(*server, figures);
    Say(program + ": relist");
    server->process().Signal(SIGSTOP);
    cluster_.AfterExpiringWatches([&] {
      server->process().Signal(SIGCONT);
      AwaitProbe(*server, slots - 1);
    });
    figures.peak_mebibytes = server->PeakMebibytes();
    if (!is_ours) return figures;
    // Last, since the peer makes no plans, and they take memory of their own.
    figures.beside_plans = server->TimeBesidePlans(loads_.plain, kPlanners, Seconds());
    figures.peak_with_plans = server->PeakMebibytes();
    return figures;
  }

  void RecordAnswers(const Contender& server, Figures& figures) const {
    for (const Load* load : {&loads_.plain, &loads_.affinity}) {
      for (int i = 0; i < 50; ++i)
        figures.replica_counts.push_back(server.Ask(load->method, load->requests[i]));
    }
    // Karmada takes a minute for this one, so it also serves as a timing.
    const Clock::time_point start = Clock::now();
    figures.set_counts = {server.Ask(Method::kSets, loads_.sets.requests.front())};
    figures.sets.Add(SecondsSince(start));
    for (const std::string& request : loads_.random_sets.requests)
      figures.set_counts.push_back(server.Ask(Method::kSets, request));
  }

  // In short turns with the floor, so that both meet the machine in the same state.
  void TimeCalls(Contender& server, bool is_ours, Figures& figures) {
    constexpr int kTurns = 20;
    const double turn = Seconds() / kTurns;
    const bool sets_are_quick = figures.sets.Percentile(50) < turn;
    for (int i = 0; i < kTurns; ++i) {
      figures.plain.Add(server.Time(loads_.plain, turn));
      figures.affinity.Add(server.Time(loads_.affinity, turn));
      figures.assumed.Add(server.Time(loads_.assumed, turn));
      if (sets_are_quick) figures.sets.Add(server.Time(loads_.sets, turn));
      if (!is_ours) continue;
      figures.fit.Add(server.Time(loads_.fit, turn));
      result_.floor.plain.Add(floor_.Time(loads_.plain, turn));
      result_.floor.affinity.Add(floor_.Time(loads_.affinity, turn));
    }
  }

  // Longer, since a slow server makes few samples for a 99th percentile.
  void TimeUnderChurn(Contender& server, Figures& figures) {
    figures.churn_reached = cluster_.WhileChurning(
        kChangesPerSecond, [&] { figures.under_churn = server.Time(loads_.plain, 3 * Seconds()); });
  }

  // Returns the seconds until the answer is `wanted`.
  static double AwaitProbe(const Contender& server, int32_t wanted) {
    static const std::string kRequest = LiveCluster::ProbeRequest();
    const Clock::time_point start = Clock::now();
    while (server.Ask(Method::kReplicas, kRequest) != wanted) {
      if (SecondsSince(start) > 600) throw std::runtime_error("a change never took effect");
    }
    return SecondsSince(start);
  }

  const Settings& settings_;
  const Loads loads_;
  LiveCluster cluster_;
  Contender floor_;
  Comparison result_;
};

std::string RequestFor(const std::string& cluster) {
  karmada::MaxAvailableReplicasRequest request;
  request.set_cluster(cluster);
  return request.SerializeAsString();
}

}  // namespace

Comparison Compare(const Settings& settings) {
  Say("filling the API server");
  return Run(settings).Compare();
}

std::string Soak(const Settings& settings, absl::Duration length) {
  constexpr int kStretches = 10;
  LiveCluster cluster(LivedIn(settings.folder, settings.nodes));
  const Loads loads;
  Contender server(CommandFor(settings.estimator, /*is_ours=*/true) +
                       Arguments{absl::StrCat("--cluster-name=", kClusterName),
                                 "--kubeconfig=" + cluster.kubeconfig()},
                   PlainRequest(0));
  const double seconds = absl::ToDoubleSeconds(length) / kStretches / 4;
  std::string table = "| Until | Calls | Resident MiB |\n|---|---|---|\n";
  const double churn = cluster.WhileChurning(kChangesPerSecond, [&] {
    for (int stretch = 1; stretch <= kStretches; ++stretch) {
      auto calls =
          static_cast<size_t>(server.CallsPerSecond(loads.affinity, kCallers, seconds) * seconds);
      for (const Load* load : {&loads.assumed, &loads.fit, &loads.sets})
        calls += server.Time(*load, seconds).size();
      absl::StrAppend(
          &table, "| ", absl::FormatDuration(length * stretch / kStretches), " | ", calls, " | ",
          absl::StrFormat("%.1f", static_cast<double>(server.process().Status("VmRSS")) / 1024),
          " |\n");
    }
  });
  return absl::StrCat(table, "\nNo call failed, with ", static_cast<int>(churn),
                      " changes a second.\n");
}

FleetFigures MeasureFleet(const Settings& settings) {
  Say("a fleet");
  FleetFigures figures{.clusters = settings.fleet_clusters};
  LiveCluster cluster(LivedIn(settings.folder, figures.nodes));
  figures.pods = cluster.pods();
  for (const int clusters : {1, figures.clusters}) {
    const test::TempDir dir;
    for (int i = 1; i <= clusters; ++i)
      dir.Write(absl::StrCat("member", i), test::Contents(cluster.kubeconfig()));
    const Clock::time_point start = Clock::now();
    Contender server(CommandFor(settings.estimator, /*is_ours=*/true) +
                         Arguments{"--clusters-dir=" + dir.Path("")},
                     RequestFor("member1"));
    for (int i = 1; i <= clusters; ++i) server.Await(RequestFor(absl::StrCat("member", i)));
    figures.seconds_to_all_answers = SecondsSince(start);
    cluster.WhileChurning(/*changes_per_second=*/20, [&] {
      server.Time(Load(Method::kReplicas, PlainRequest, 1000), settings.seconds);
    });
    figures.peak_mebibytes = server.PeakMebibytes();
    figures.threads = server.process().Status("Threads");
    if (clusters == 1) figures.threads_for_one = figures.threads;
  }
  return figures;
}

}  // namespace plimsoll::bench
