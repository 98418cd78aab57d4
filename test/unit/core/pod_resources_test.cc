#include "estimator_core/resources/pod_resources.h"

#include <gtest/gtest.h>

#include "estimator_core/rules/admission/defaults.h"
#include "test/harness/builders.h"

namespace plimsoll::test {
namespace {

ContainerResources Asks(const std::string& requests, const std::string& limits = "") {
  return {.requests = Resources(requests), .limits = Resources(limits)};
}

ContainerResources Sidecar(ContainerResources container) {
  container.sidecar = true;
  return container;
}

ContainerResources Resizing(const std::string& from, const std::string& to) {
  return {.requests = Resources(to), .granted = Resources(from)};
}

struct Case {
  const char* name;
  PodResources pod;
  const char* want;
};

TEST(PodRequests, AddUpAsInTheScheduler) {
  const Case cases[] = {
      {"containers add", {{}, {Asks("cpu=1"), Asks("cpu=2 memory=1")}}, "cpu=3 memory=1"},
      {"each resource has its own peak",
       {{Asks("cpu=3 memory=1")}, {Asks("cpu=2 memory=2")}},
       "cpu=3 memory=2"},
      {"sidecar runs beside the app", {{Sidecar(Asks("cpu=3"))}, {Asks("cpu=2")}}, "cpu=5"},
      {"sidecar runs beside a later init",
       {{Sidecar(Asks("cpu=3")), Asks("cpu=4")}, {Asks("cpu=2")}},
       "cpu=7"},
      {"but not an earlier one",
       {{Asks("cpu=4"), Sidecar(Asks("cpu=3"))}, {Asks("cpu=2")}},
       "cpu=5"},
      {"pod level replaces only what it names",
       {.containers = {Asks("cpu=1 memory=1")}, .pod_level_requests = Resources("cpu=4 a.io/b=1")},
       "cpu=4 memory=1"},
      {"overhead comes on top",
       {.pod_level_requests = Resources("cpu=4"), .overhead = Resources("cpu=1")},
       "cpu=5"},
      {"shrinking holds the old size", {{}, {Resizing("cpu=5", "cpu=1")}}, "cpu=5"},
      {"growing holds the new size", {{}, {Resizing("cpu=1", "cpu=5")}}, "cpu=5"},
      {"unless it is infeasible",
       {.containers = {Resizing("cpu=1", "cpu=5")}, .resize_infeasible = true},
       "cpu=1"},
      {"a sidecar resizes", {{Sidecar(Resizing("cpu=5", "cpu=1"))}, {}}, "cpu=5"},
      {"an init container does not", {{Resizing("cpu=5", "cpu=1")}, {}}, "cpu=1"},
  };
  for (const Case& c : cases) EXPECT_EQ(PodRequests(c.pod), Resources(c.want)) << c.name;
}

TEST(PodRequests, FractionsOfAByteRoundOnceForThePod) {
  const PodResources pod{.containers = {Asks("memory=1.1Gi"), Asks("memory=1.1Gi")}};
  EXPECT_EQ(AmountOf(PodFootprint(PodRequests(pod)), kMemory), 2'362'232'013);
}

TEST(PodLimits, GetOverheadOnlyWhereThereIsALimit) {
  EXPECT_EQ(PodLimits({.containers = {Asks("", "cpu=2")}, .overhead = Resources("cpu=1 memory=1")}),
            Resources("cpu=3"));
}

TEST(Admission, FillsRequestsFromLimits) {
  const Case cases[] = {
      {"container", {{}, {Asks("cpu=1", "cpu=2 memory=3")}}, "cpu=1 memory=3"},
      {"an explicit zero stays", {{}, {Asks("cpu=0", "cpu=2")}}, "cpu=0"},
      {"init container", {{Asks("", "cpu=2")}, {Asks("cpu=1")}}, "cpu=2"},
      {"pod level", {.containers = {Asks("")}, .pod_level_limits = Resources("cpu=4")}, "cpu=4"},
      {"containers come before the pod's limit",
       {.containers = {Asks("cpu=1")}, .pod_level_limits = Resources("cpu=4 memory=2")},
       "cpu=1 memory=2"},
  };
  for (const Case& c : cases) {
    PodResources pod = c.pod;
    DefaultRequestsFromLimits(pod);
    EXPECT_EQ(PodRequests(pod), Resources(c.want)) << c.name;
  }
}

}  // namespace
}  // namespace plimsoll::test
