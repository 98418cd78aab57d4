// Times the answers to ProvisioningRequests on a real API server, beside bare writes of a status.

#include "test/harness/provisioning.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "test/bench/program.h"

namespace plimsoll::bench {
namespace {

using nlohmann::json;
using test::kRequests;

struct Size {
  int nodes = 5'000;
  int requests = 1'000;
  int samples = 100;
};

// With as many threads as the autoscaler writes with.
void InParallel(int count, const std::function<void(int)>& work) {
  std::atomic<int> next = 0;
  std::vector<std::jthread> threads(16);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = next++; i < count; i = next++) work(i);
    });
  }
}

// Follows the requests as Kueue would.
class Observer {
 public:
  explicit Observer(test::ControlPlane& api) : api_(api), thread_([this] { Watch(); }) {}
  ~Observer() {
    is_over_ = true;
    api_.Request("POST", kRequests, test::RequestManifest("end", {}, "other").dump());
  }

  // Waits until that many more have had a Provisioned condition of this status.
  void Await(bool status, int count) {
    std::unique_lock lock(mutex_);
    int& unclaimed = status ? granted_ : refused_;
    if (!changed_.wait_for(lock, std::chrono::minutes(2), [&] { return unclaimed >= count; }))
      throw std::runtime_error("a request was not answered");
    unclaimed -= count;
  }

 private:
  void Watch() {
    std::string unread;
    api_.Stream(absl::StrCat(kRequests, "?watch=1"), [&](absl::string_view chunk) {
      absl::StrAppend(&unread, chunk);
      for (size_t end = unread.find('\n'); end != std::string::npos; end = unread.find('\n')) {
        // A search of the text, since this program's time is taken from the same cores.
        const absl::string_view event(unread.data(), end);
        const std::lock_guard lock(mutex_);
        if (absl::StartsWith(event, R"({"type":"MODIFIED")")) {
          granted_ += absl::StrContains(event, "CapacityIsFound") ? 1 : 0;
          refused_ += absl::StrContains(event, "CapacityIsNotFound") ? 1 : 0;
        }
        changed_.notify_all();
        unread.erase(0, end + 1);
      }
      return !is_over_;
    });
  }

  test::ControlPlane& api_;
  std::mutex mutex_;
  std::condition_variable changed_;
  int granted_ = 0;
  int refused_ = 0;
  std::atomic<bool> is_over_ = false;
  std::jthread thread_;
};

class Bench {
 public:
  Bench(test::ControlPlane& api, const Size& size) : api_(api), size_(size), observer_(api) {}

  void Run(const std::function<std::unique_ptr<test::Process>()>& start_autoscaler) {
    std::vector<json> others(size_.requests);
    InParallel(size_.requests,
               [&](int i) { others[i] = Ask(absl::StrCat("bare-", i), "small", "other"); });
    const double bare_all = SecondsOf([&] {
      InParallel(size_.requests, [&](int i) { WriteStatus(others[i]); });
      observer_.Await(true, size_.requests);
    });
    Clear();
    InParallel(size_.requests, [&](int i) { Ask(absl::StrCat("all-", i), "small"); });
    std::unique_ptr<test::Process> autoscaler;
    const double all = SecondsOf([&] {
      autoscaler = start_autoscaler();
      observer_.Await(true, size_.requests);
    });
    Clear();

    std::vector<double> bare;
    std::vector<double> fresh;
    std::vector<double> freed;
    for (int i = 0; i < size_.samples; ++i) {
      const json other = Ask("bare", "small", "other");
      bare.push_back(SecondsOf([&] {
        WriteStatus(other);
        observer_.Await(true, 1);
      }));
      fresh.push_back(SecondsOf([&] {
        Ask("fresh", "small");
        observer_.Await(true, 1);
      }));
      freed.push_back(SecondsAfterRoomComesFree());
      Clear();
    }
    std::cout << "| | Time | Bare | Ratio |\n|---|---|---|---|\n";
    Print("From a request to its condition, p50", Median(fresh), Median(bare));
    Print("From room coming free to its condition, p50", Median(freed), Median(bare));
    Print(absl::StrCat(size_.requests, " requests at once"), all, bare_all);
  }

 private:
  static double SecondsOf(const std::function<void()>& work) {
    const absl::Time start = absl::Now();
    work();
    return absl::ToDoubleSeconds(absl::Now() - start);
  }
  static double Median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
  }
  static void Print(const std::string& name, double seconds, double bare) {
    std::cout << absl::StrFormat("| %s | %.1f ms | %.1f ms | %.2f |\n", name, seconds * 1e3,
                                 bare * 1e3, seconds / bare);
  }

  json Ask(const std::string& name, const std::string& pod_template,
           const std::string& class_name = test::kCheckCapacity) {
    return api_.Create(
        kRequests,
        test::RequestManifest(name, {{pod_template, pod_template == "small" ? 4 : 1}}, class_name)
            .dump());
  }
  void Clear() { api_.Delete(kRequests); }

  void WriteStatus(json request) {
    for (const auto& [type, reason] :
         {std::pair("Accepted", "Accepted"), std::pair("Provisioned", "CapacityIsFound")}) {
      request["status"]["conditions"].push_back({{"type", type},
                                                 {"status", "True"},
                                                 {"reason", reason},
                                                 {"message", "There is room"},
                                                 {"lastTransitionTime", "2026-01-01T00:00:00Z"}});
    }
    request["metadata"].erase("managedFields");
    const std::string path =
        absl::StrCat(kRequests, "/", request["metadata"].value("name", ""), "/status");
    if (api_.Request("PUT", path, request.dump()).status != 200)
      throw std::runtime_error("a write was refused");
  }

  double SecondsAfterRoomComesFree() {
    api_.CreatePod("blocker", "large", "64");
    // The estimator must have seen it.
    absl::SleepFor(absl::Milliseconds(100));
    Ask("waiting", "large");
    observer_.Await(false, 1);
    return SecondsOf([&] {
      api_.Delete("/api/v1/namespaces/default/pods/blocker");
      observer_.Await(true, 1);
    });
  }

  test::ControlPlane& api_;
  const Size size_;
  Observer observer_;
};

void Run(const Size& size) {
  test::ControlPlane api;
  api.Start();
  test::InstallProvisioningRequests(api);
  InParallel(size.nodes - 1, [&](int i) { api.CreateNode(absl::StrCat("node-", i), "16"); });
  api.Create("/api/v1/nodes", test::NodeManifest("large", "large", 64).dump());
  api.Patch("/api/v1/nodes/large",
            R"({"spec": {"taints": [{"key": "large", "effect": "NoSchedule"}]}})");
  test::CreateTemplate(api, "small", "1");
  test::CreateTemplate(api, "large", "64",
                       R"({"spec": {"tolerations": [{"key": "large", "operator": "Exists"}]}})");
  const test::RunningEstimator estimator({"--kubeconfig=" + api.Kubeconfig()});
  estimator.BecomesReady();
  Bench(api, size).Run([&] {
    return std::make_unique<test::Process>(test::Arguments{
        test::ProgramPath("plimsoll-autoscaler"), "--cloud-provider=none",
        "--enable-provisioning-requests", "--leader-elect=false", "--kube-api-qps=-1",
        absl::StrCat("--address=127.0.0.1:", test::FreePort()), "--kubeconfig=" + api.Kubeconfig(),
        "--estimator-address=" + estimator.address()});
  });
}

int Main(const std::vector<std::string>& arguments) {
  Size size;
  FlagSet flags("./dev bench provisioning",
                "Times the answers to ProvisioningRequests on a real API server.");
  flags.Add("--nodes", size.nodes, "Nodes of 16 CPUs");
  flags.Add("--requests", size.requests, "Requests that come at once, each for 4 pods of 1 CPU");
  flags.Add("--samples", size.samples, "Requests that come alone");
  const auto validate = [&](Problems& problems) {
    if (size.samples < 1 || size.requests < 1 || size.requests > 4 * (size.nodes - 1))
      problems.emplace_back("needs a sample, and from 1 request to as many as the nodes hold");
  };
  return RunBenchmark(flags, arguments, validate, [&] { Run(size); });
}

}  // namespace
}  // namespace plimsoll::bench

int main(int argc, char** argv) { return plimsoll::bench::Main({argv + 1, argv + argc}); }
