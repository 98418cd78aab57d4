# Optimised, unlike the other tests, since it runs many thousands of rounds.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
plimsoll_program(simulation_tests api_model.cc grpc_model.cc simulation_test.cc world.cc)
target_link_libraries(simulation_tests PRIVATE plimsoll_test_harness plimsoll_services GTest::gmock_main)
target_compile_options(simulation_tests PRIVATE -O1)
# The cost starts these long tests first, so that none is left to run alone at the end.
gtest_discover_tests(simulation_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS unit TIMEOUT 600 COST 100)
