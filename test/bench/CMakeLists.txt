find_package(benchmark CONFIG REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)

plimsoll_library(plimsoll_bench cluster_plan.cc requests.cc)
target_link_libraries(plimsoll_bench PUBLIC plimsoll_test_harness)

plimsoll_program(side_by_side
  side_by_side/contender.cc
  side_by_side/live_cluster.cc
  side_by_side/main.cc
  side_by_side/manifests.cc
  side_by_side/measure.cc
  side_by_side/report.cc
  side_by_side/wire.cc)
target_link_libraries(side_by_side PRIVATE plimsoll_bench plimsoll_services CURL::libcurl)
plimsoll_use_tcmalloc(side_by_side)
add_dependencies(side_by_side plimsoll-estimator)

plimsoll_program(core_benchmarks core/calls.cc core/changes.cc core/generated_cluster.cc)
target_link_libraries(core_benchmarks PRIVATE plimsoll_bench benchmark::benchmark_main hwy::hwy
  PkgConfig::tcmalloc)
