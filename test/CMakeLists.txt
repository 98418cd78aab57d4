find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

# Without the programs' libraries, so that little has to be built again for a sanitizer.
plimsoll_library(plimsoll_test_basics harness/builders.cc harness/files.cc harness/recorded_cases.cc)
target_link_libraries(plimsoll_test_basics PUBLIC plimsoll_core GTest::gmock nlohmann_json::nlohmann_json)
target_compile_definitions(plimsoll_test_basics PRIVATE
  PLIMSOLL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PLIMSOLL_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

plimsoll_library(plimsoll_test_harness
  harness/cloud/cluster_api_cloud.cc
  harness/cloud/external_grpc_cloud.cc
  harness/cloud/test_cloud.cc
  harness/control_plane.cc
  harness/karmada.cc
  harness/kubelets.cc
  harness/metrics_adapter.cc
  harness/process.cc
  harness/running_estimator.cc
  harness/tunnel.cc)
target_link_libraries(plimsoll_test_harness
  PUBLIC plimsoll_autoscaler plimsoll_descheduler plimsoll_server plimsoll_test_basics
  PRIVATE plimsoll_services PkgConfig::httplib)
# Optimising it would take longer than running it.
target_compile_options(plimsoll_test_harness PRIVATE -O0)

add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(simulation)

# Optimising the tests themselves would take longer than running them.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(test_headers ${plimsoll_absl_headers} <gmock/gmock.h> <google/protobuf/message.h>
  <nlohmann/json.hpp>)

# plimsoll_tests(NAME LABEL SOURCE...). RC_PARAMS seeds the property tests.
function(plimsoll_tests name label)
  plimsoll_program(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE plimsoll_test_basics GTest::gmock_main)
  gtest_discover_tests(${name}_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${label} TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

plimsoll_tests(core unit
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
  unit/cost/consolidation_test.cc
  unit/cost/cover_test.cc
  unit/cost/price_list_test.cc
  unit/devices/cel_test.cc
  unit/devices/selector_test.cc
  unit/devices/trial_property_test.cc
  unit/kinds/kinds_test.cc
  unit/kube/json_reader_test.cc
  unit/kube/json_watch_test.cc
  unit/kube/kubeconfig_test.cc
  unit/kube/list_watch_test.cc
  unit/kube/manifest_test.cc
  unit/kube/node_groups_test.cc
  unit/kube/proxy_test.cc
  unit/provisioning/provision_test.cc
  unit/scaling/agreement_test.cc
  unit/scaling/plan_property_test.cc
  unit/scaling/reference.cc
  unit/scaling/trial_test.cc
  unit/what_if/property_test.cc)
target_link_libraries(core_tests PRIVATE plimsoll_cel plimsoll_kube hwy::hwy rapidcheck)
plimsoll_precompile(core_tests ${test_headers} <rapidcheck.h>)

# The headers of compat/ are found where they are installed.
plimsoll_tests(compat unit compat/released_names_test.cc)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/compat)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/estimator_core/compat
  ${PROJECT_BINARY_DIR}/include/compat/estimator_core SYMBOLIC)
target_include_directories(compat_tests PRIVATE ${PROJECT_BINARY_DIR}/include/compat)

plimsoll_tests(publishing unit unit/server/publishing_test.cc)
target_link_libraries(publishing_tests PRIVATE plimsoll_clusters)

plimsoll_tests(unit unit
  unit/autoscaler/decide_test.cc
  unit/autoscaler/groups_test.cc
  unit/autoscaler/options_test.cc
  unit/autoscaler/requests_test.cc
  unit/client/descheduler_options_test.cc
  unit/client/descheduler_rule_test.cc
  unit/server/clusters_test.cc
  unit/server/fit_test.cc
  unit/server/karmada_test.cc
  unit/server/options_test.cc
  unit/server/pacer_test.cc
  unit/server/stopping_test.cc
  unit/support/cores_test.cc
  unit/support/cpu_profile_test.cc
  unit/support/log_test.cc)
target_link_libraries(unit_tests PRIVATE plimsoll_test_harness rapidcheck)
plimsoll_precompile(unit_tests ${test_headers})

plimsoll_tests(e2e e2e
  e2e/accelerators/devices_test.cc
  e2e/accelerators/gangs_test.cc
  e2e/api_access_test.cc
  e2e/autoscaler/faults_test.cc
  e2e/autoscaler/providers_test.cc
  e2e/autoscaler/safety_test.cc
  e2e/cli/fault_cases_test.cc
  e2e/cli/files_test.cc
  e2e/cli/gates_test.cc
  e2e/cli_test.cc
  e2e/cost/cheapest_test.cc
  e2e/cost/consolidate_test.cc
  e2e/cost/unknown_labels_test.cc
  e2e/deploy/chart_test.cc
  e2e/deploy/examples_test.cc
  e2e/deploy/guides_test.cc
  e2e/deploy/pod.cc
  e2e/deploy/programs_test.cc
  e2e/declared_features_test.cc
  e2e/descheduler_test.cc
  e2e/devices/cases_test.cc
  e2e/devices/differential_test.cc
  e2e/devices/fixture.cc
  e2e/devices/gates_test.cc
  e2e/devices/scenario.cc
  e2e/differential_test.cc
  e2e/election_test.cc
  e2e/faults/api_faults_test.cc
  e2e/faults/certificates_test.cc
  e2e/faults/odd_objects_test.cc
  e2e/faults/overload_test.cc
  e2e/fleet_test.cc
  e2e/hpa_cli_test.cc
  e2e/hpa_live_test.cc
  e2e/hpa_scenario.cc
  e2e/kinds/dumps_test.cc
  e2e/kinds/gangs_test.cc
  e2e/kinds/live_test.cc
  e2e/live_cluster_test.cc
  e2e/pod_fields_test.cc
  e2e/provisioning/atomic_test.cc
  e2e/provisioning/check_capacity_test.cc
  e2e/report/headroom_test.cc
  e2e/report/report_test.cc
  e2e/scaling/expander_test.cc
  e2e/scaling/live_plans_test.cc
  e2e/scaling/members_test.cc
  e2e/scaling/scale_down_test.cc
  e2e/scaling/scale_up_test.cc
  e2e/scenario.cc
  e2e/serving_test.cc
  e2e/what_if/cases_test.cc
  e2e/what_if/differential_test.cc
  e2e/what_if/fit_test.cc
  e2e/what_if/live_test.cc
  e2e/what_if/replacements_test.cc
  e2e/what_if/rollout_test.cc
  e2e/what_if/scenario.cc
  e2e/what_if/survive_test.cc)
target_link_libraries(e2e_tests PRIVATE plimsoll_test_harness plimsoll_services PkgConfig::httplib
  PkgConfig::re2)
plimsoll_precompile(e2e_tests ${test_headers} <grpcpp/grpcpp.h>)
add_dependencies(e2e_tests plimsoll plimsoll-autoscaler plimsoll-descheduler plimsoll-estimator)

add_test(NAME Packages.InstallAndServeAnOutsideProject
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check ${PROJECT_BINARY_DIR})
add_test(NAME Packages.TheArchiveNeedsOnlyLibcAndCompletesInThreeShells
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check-archive $<TARGET_FILE:plimsoll>)
add_test(NAME Report.WorksInABrowser
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/report/in_browser.py $<TARGET_FILE:plimsoll>)
set_tests_properties(Packages.InstallAndServeAnOutsideProject Report.WorksInABrowser
  Packages.TheArchiveNeedsOnlyLibcAndCompletesInThreeShells PROPERTIES LABELS e2e TIMEOUT 600)
# Here only so that the linter and the warnings see it.
add_library(outside OBJECT package/outside/main.cc)
plimsoll_warnings(outside)
target_link_libraries(outside PRIVATE plimsoll_client)
