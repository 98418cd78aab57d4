find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

plimsoll_library(plimsoll_test_harness
  harness/builders.cc
  harness/cloud/cluster_api_cloud.cc
  harness/cloud/external_grpc_cloud.cc
  harness/cloud/test_cloud.cc
  harness/control_plane.cc
  harness/files.cc
  harness/karmada.cc
  harness/metrics_adapter.cc
  harness/process.cc
  harness/recorded_cases.cc
  harness/running_estimator.cc
  harness/tunnel.cc)
target_link_libraries(plimsoll_test_harness
  PUBLIC plimsoll_autoscaler plimsoll_descheduler plimsoll_server GTest::gmock
  PRIVATE plimsoll_services PkgConfig::httplib)
target_compile_definitions(plimsoll_test_harness PRIVATE
  PLIMSOLL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PLIMSOLL_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_subdirectory(bench)

# Optimising the tests themselves would take longer than running them.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# plimsoll_tests(LABEL SOURCE...). RC_PARAMS seeds the property tests.
function(plimsoll_tests label)
  plimsoll_program(${label}_tests ${ARGN})
  target_link_libraries(${label}_tests PRIVATE plimsoll_test_harness GTest::gmock_main)
  gtest_discover_tests(${label}_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${label} TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

plimsoll_tests(unit
  unit/autoscaler/decide_test.cc
  unit/autoscaler/groups_test.cc
  unit/autoscaler/options_test.cc
  unit/client/descheduler_options_test.cc
  unit/client/descheduler_rule_test.cc
  unit/core/capacity_test.cc
  unit/core/cluster_state_test.cc
  unit/core/component_sets_test.cc
  unit/core/count_per_node_test.cc
  unit/core/eligible_nodes_test.cc
  unit/core/fit_property_test.cc
  unit/core/hpa_test.cc
  unit/core/pod_resources_test.cc
  unit/core/quantity_test.cc
  unit/core/quota_test.cc
  unit/core/shared_map_test.cc
  unit/core/spreader_test.cc
  unit/core/together_test.cc
  unit/core/unschedulable_test.cc
  unit/kube/json_watch_test.cc
  unit/kube/kubeconfig_test.cc
  unit/kube/list_watch_test.cc
  unit/kube/manifest_test.cc
  unit/kube/node_groups_test.cc
  unit/scaling/plan_property_test.cc
  unit/scaling/reference.cc
  unit/server/clusters_test.cc
  unit/server/fit_test.cc
  unit/server/karmada_test.cc
  unit/server/options_test.cc
  unit/support/cpu_profile_test.cc
  unit/support/log_test.cc)
target_link_libraries(unit_tests PRIVATE hwy::hwy rapidcheck)

plimsoll_tests(e2e
  e2e/api_access_test.cc
  e2e/autoscaler/providers_test.cc
  e2e/autoscaler/safety_test.cc
  e2e/cli_test.cc
  e2e/descheduler_test.cc
  e2e/differential_test.cc
  e2e/election_test.cc
  e2e/faults/api_faults_test.cc
  e2e/faults/certificates_test.cc
  e2e/faults/overload_test.cc
  e2e/fleet_test.cc
  e2e/hpa_cli_test.cc
  e2e/hpa_live_test.cc
  e2e/hpa_scenario.cc
  e2e/live_cluster_test.cc
  e2e/scaling/expander_test.cc
  e2e/scaling/live_plans_test.cc
  e2e/scaling/scale_down_test.cc
  e2e/scaling/scale_up_test.cc
  e2e/scenario.cc
  e2e/serving_test.cc)
target_link_libraries(e2e_tests PRIVATE plimsoll_services PkgConfig::httplib)
add_dependencies(e2e_tests plimsoll plimsoll-autoscaler plimsoll-descheduler plimsoll-estimator)
