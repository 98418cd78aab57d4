// Fills random clusters through the real API server and kube-scheduler, and compares with
// `plimsoll fit`. PLIMSOLL_SCENARIOS says how many, and PLIMSOLL_FIRST_SEED where to start.

#include <iostream>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "test/e2e/scenario.h"
#include "test/harness/control_plane_fixture.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

class Differential : public ControlPlaneTest {
 protected:
  struct Outcome {
    json answer;
    int scheduled = 0;
    // What Kubernetes said of the first pod that did not fit.
    std::string refusal;
    std::string scenario;

    bool Agrees() const { return answer["replicas"] == scheduled; }
  };

  // Nothing tells when the scheduler's and admission's caches have caught up, so this waits
  // `settle`.
  Outcome Try(unsigned seed, absl::Duration settle) {
    const Scenario scenario = MakeScenario(seed, absl::StrCat("s", runs_++, "-"));
    Outcome outcome{.scenario = scenario.workload.dump()};
    for (const Scenario::Object& object : scenario.objects) {
      Install(object);
      absl::StrAppend(&outcome.scenario, "\n", object.collection, " ", object.body.dump(), " ",
                      object.status.dump(), object.terminating ? " terminating" : "");
    }
    const Finished fit =
        RunToEnd({ProgramPath("plimsoll"), "fit", "-f-", "-ojson", "--kubeconfig", kubeconfig_},
                 scenario.workload.dump());
    if (fit.exit_code != 0) throw std::runtime_error(fit.errors + outcome.scenario);
    outcome.answer = json::parse(fit.output);

    absl::SleepFor(settle);
    while ((outcome.refusal = AddReplica(scenario, outcome.scheduled, settle / 10)).empty())
      ++outcome.scheduled;
    Clear(scenario);
    return outcome;
  }

  std::string kubeconfig_;

 private:
  void Install(const Scenario::Object& object) {
    // Admission may not have seen the object before this one yet.
    HttpReply reply;
    const bool created = Eventually([&] {
      reply = Request("POST", object.collection, object.body.dump());
      return reply.status != 403;
    });
    if (!created || reply.status != 201) throw std::runtime_error(reply.body);
    const std::string path =
        object.collection + "/" + object.body["metadata"]["name"].get<std::string>();
    if (object.status.contains("nominatedNodeName")) Verdict(path, "");
    if (!object.status.is_null()) Patch(path + "/status", json{{"status", object.status}}.dump());
    if (object.terminating) Request("DELETE", path);
  }

  // Makes a pod as the StatefulSet controller would. Empty if it gets a node.
  std::string AddReplica(const Scenario& scenario, int ordinal, absl::Duration settle) {
    const std::string home = "/api/v1/namespaces/" + scenario.namespaces[0];
    const std::string name = absl::StrCat("web-", ordinal);
    json pod = scenario.workload["spec"]["template"];
    pod["metadata"]["name"] = name;
    std::string claim_path;
    for (json claim : scenario.workload["spec"].value("volumeClaimTemplates", json::array())) {
      claim["metadata"]["name"] = "data-" + name;
      claim_path = absl::StrCat(home, "/persistentvolumeclaims/data-", name);
      const HttpReply reply = Request("POST", home + "/persistentvolumeclaims", claim.dump());
      if (reply.status != 201) return reply.body;
      pod["spec"]["volumes"].push_back(
          {{"name", "data"}, {"persistentVolumeClaim", {{"claimName", "data-" + name}}}});
      absl::SleepFor(settle);
    }
    const HttpReply reply = Request("POST", home + "/pods", pod.dump());
    return reply.status != 201 ? reply.body
                               : Verdict(absl::StrCat(home, "/pods/", name), claim_path);
  }

  // With no provisioner here, a pod that needs a new volume counts once a node is chosen for it.
  // The scheduler holds its room from then on.
  std::string Verdict(const std::string& pod_path, const std::string& claim_path) {
    for (const absl::Time deadline = absl::Now() + absl::Minutes(1); absl::Now() < deadline;) {
      json pod = Get(pod_path);
      if (pod["spec"].contains("nodeName")) return "";
      if (!claim_path.empty() &&
          absl::StrContains(Request("GET", claim_path).body, "selected-node"))
        return "";
      for (const json& condition : pod["status"]["conditions"]) {
        if (condition["status"] == "False") return condition.dump();
      }
      absl::SleepFor(absl::Milliseconds(2));
    }
    throw std::runtime_error("kube-scheduler said nothing of " + pod_path);
  }

  void Clear(const Scenario& scenario) {
    for (const std::string& name : scenario.namespaces)
      Delete("/api/v1/namespaces/" + name + "/pods");
    for (const Scenario::Object& object : scenario.objects) {
      if (absl::StartsWith(object.collection, "/apis/") || object.collection == "/api/v1/nodes") {
        Delete(object.collection + "/" + object.body["metadata"]["name"].get<std::string>());
      }
    }
  }

  int runs_ = 0;
};

TEST_F(Differential, EveryExactCountIsTheSchedulers) {
  StartScheduler();
  kubeconfig_ = Kubeconfig();
  const unsigned first = SettingOr("PLIMSOLL_FIRST_SEED", 1);
  const unsigned count = SettingOr("PLIMSOLL_SCENARIOS", 48);
  std::map<std::string, unsigned> tally;
  for (unsigned seed = first; seed < first + count; ++seed) {
    Outcome outcome = Try(seed, absl::Milliseconds(50));
    const bool exact = outcome.answer["exact"];
    if (exact && !outcome.Agrees()) {
      ++tally["run again with more time to settle"];
      outcome = Try(seed, absl::Seconds(2));
      EXPECT_TRUE(outcome.Agrees()) << "seed " << seed << ": Kubernetes reached "
                                    << outcome.scheduled << ", then " << outcome.refusal << "\n"
                                    << outcome.answer << "\n"
                                    << outcome.scenario;
    }
    const char* result = outcome.Agrees()                                 ? "equal"
                         : outcome.answer["replicas"] < outcome.scheduled ? "lower"
                                                                          : "higher";
    ++tally[absl::StrCat(exact ? "exact, " : "not exact, ", result)];
    if (!exact && !outcome.Agrees()) {
      std::cout << "seed " << seed << ": " << outcome.answer["replicas"] << " for "
                << outcome.scheduled << ", limited by " << outcome.answer["limitedBy"] << "\n";
    }
    if (exact) ++tally["exact, limited by " + outcome.answer["limit"]["rule"].get<std::string>()];
    if (outcome.scheduled == 0) ++tally["none fit"];
  }
  std::cout << absl::StrJoin(tally, "\n", absl::PairFormatter(": ")) << "\n";
  EXPECT_GT(tally["exact, equal"], count / 2) << "too few exact answers to prove anything";
}

}  // namespace
}  // namespace plimsoll::test
