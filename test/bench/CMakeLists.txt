find_package(benchmark CONFIG REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)

plimsoll_library(plimsoll_bench cluster_plan.cc requests.cc)
target_link_libraries(plimsoll_bench PUBLIC plimsoll_test_harness)

plimsoll_program(side_by_side
  side_by_side/contender.cc
  side_by_side/from_dump.cc
  side_by_side/live_cluster.cc
  side_by_side/lived_in.cc
  side_by_side/main.cc
  side_by_side/measure.cc
  side_by_side/report.cc
  side_by_side/wire.cc)
target_link_libraries(side_by_side PRIVATE plimsoll_bench plimsoll_services CURL::libcurl
  PkgConfig::httplib PkgConfig::yaml)
plimsoll_use_tcmalloc(side_by_side)
add_dependencies(side_by_side plimsoll plimsoll-estimator)

plimsoll_program(descheduler_benchmark descheduler.cc)
target_link_libraries(descheduler_benchmark PRIVATE plimsoll_bench)
add_dependencies(descheduler_benchmark plimsoll-descheduler plimsoll-estimator)

plimsoll_program(provisioning_benchmark provisioning.cc)
target_link_libraries(provisioning_benchmark PRIVATE plimsoll_bench)
add_dependencies(provisioning_benchmark plimsoll-autoscaler plimsoll-estimator)

plimsoll_program(core_benchmarks
  core/autoscalers.cc core/calls.cc core/changes.cc core/devices.cc core/generated_cluster.cc
  core/plans.cc core/what_ifs.cc)
target_link_libraries(core_benchmarks PRIVATE plimsoll_bench benchmark::benchmark_main hwy::hwy
  PkgConfig::tcmalloc)

# These only show that the benchmarks still run. No time is checked.
add_test(NAME Benchmarks.SideBySideRunsOnASmallCluster
  COMMAND side_by_side --nodes=20 --seconds=0.1 --starts=1 --fleet=0)
add_test(NAME Benchmarks.DeschedulerRunsOverTwoPages
  COMMAND descheduler_benchmark --bindings=510 --short=5 --clusters=3)
add_test(NAME Benchmarks.ProvisioningAnswersAFewRequests
  COMMAND provisioning_benchmark --nodes=10 --requests=20 --samples=1)
add_test(NAME Benchmarks.EveryCallSucceeds
  COMMAND core_benchmarks --benchmark_filter=nodes:5000$ --benchmark_min_time=0)
set_tests_properties(Benchmarks.EveryCallSucceeds PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR|Failed")
if(NOT DEFINED ENV{CI})
  set_tests_properties(Benchmarks.SideBySideRunsOnASmallCluster
    Benchmarks.DeschedulerRunsOverTwoPages Benchmarks.ProvisioningAnswersAFewRequests PROPERTIES
    SKIP_REGULAR_EXPRESSION "is not in KUBEBUILDER_ASSETS")
endif()
