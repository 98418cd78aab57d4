// Every field of a pod's spec is read, reported as not modelled, or known not to change a count. A
// field that a newer Kubernetes adds fails here until someone has decided which.

#include <set>

#include "absl/strings/str_split.h"
#include "proto/k8s/pod.pb.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {
namespace {

struct FieldsOfType {
  const google::protobuf::Descriptor* ours;
  // These two are separated by spaces.
  const char* read;
  const char* irrelevant;
  // With a value for each that the answer must name.
  std::map<std::string, std::string> not_modelled;
};

std::vector<FieldsOfType> KnownFields() {
  return {
      {k8s::PodSpec::descriptor(),
       "activeDeadlineSeconds affinity containers hostNetwork hostUsers initContainers nodeName "
       "nodeSelector overhead preemptionPolicy priority priorityClassName resourceClaims resources "
       "runtimeClassName terminationGracePeriodSeconds tolerations topologySpreadConstraints "
       "volumes",
       // Ephemeral containers have no resources, and only the kubelet looks at `os`. What Pod
       // Security admission makes of the security fields is reported for the namespace.
       "automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks ephemeralContainers "
       "hostAliases hostIPC hostPID hostname hostnameOverride imagePullSecrets os "
       "readinessGates "
       "restartPolicy securityContext serviceAccount serviceAccountName setHostnameAsFQDN "
       "shareProcessNamespace subdomain",
       {{"schedulerName", R"("other")"},
        {"schedulingGates", R"([{"name": "wait"}])"},
        {"schedulingGroup", R"({"podGroupName": "gang"})"},
        {"workloadRef", R"({"name": "job", "podGroup": "gang"})"}}},
      {k8s::Container::descriptor(), "name ports resources restartPolicy restartPolicyRules",
       "args command env envFrom image imagePullPolicy lifecycle livenessProbe readinessProbe "
       "resizePolicy securityContext startupProbe stdin stdinOnce "
       "terminationMessagePath "
       "terminationMessagePolicy tty volumeDevices volumeMounts workingDir"}};
}

using PodFields = ControlPlaneTest;

TEST_F(PodFields, EachOfTheApiServersIsReadIrrelevantOrReported) {
  const nlohmann::json schemas = Get("/openapi/v3/api/v1")["components"]["schemas"];
  for (const FieldsOfType& type : KnownFields()) {
    std::set<std::string> declared;
    for (int i = 0; i < type.ours->field_count(); ++i)
      declared.emplace(type.ours->field(i)->json_name());
    std::set<std::string> decided = absl::StrSplit(type.read, ' ');
    for (const auto& [name, value] : type.not_modelled) decided.insert(name);
    EXPECT_EQ(declared, decided);

    for (const absl::string_view name : absl::StrSplit(type.irrelevant, ' '))
      EXPECT_TRUE(decided.emplace(name).second) << name;
    const nlohmann::json& fields =
        schemas.at("io.k8s.api.core.v1." + std::string(type.ours->name())).at("properties");
    EXPECT_GT(fields.size(), 20);
    for (const auto& field : fields.items())
      EXPECT_TRUE(decided.contains(field.key()))
          << type.ours->name() << "." << field.key() << " is new";
  }
}

TEST(PodFieldsNotModelled, AreNamedInTheAnswer) {
  const TempDir dir;
  const std::string dump = dir.Write("dump.json", DumpOf({NodeManifest("n", "pool", 4)}));
  const FieldsOfType spec = KnownFields()[0];
  for (const auto& [name, value] : spec.not_modelled) {
    nlohmann::json pod = PodManifest("web", "web", "1");
    pod["spec"][name] = nlohmann::json::parse(value);
    const Finished fit =
        RunToEnd({ProgramPath("plimsoll"), "fit", "-f-", "-ojson", "--snapshot", dump}, pod.dump());
    const nlohmann::json answer = nlohmann::json::parse(fit.output);
    EXPECT_EQ(answer["exact"], false);
    EXPECT_THAT(answer["notModelled"].dump(), testing::HasSubstr(name));
  }
}

}  // namespace
}  // namespace plimsoll::test
