plimsoll_library(plimsoll_client
  library/client_options.cc
  library/estimator_client.cc)
target_link_libraries(plimsoll_client
  PUBLIC plimsoll_messages plimsoll_support
  PRIVATE plimsoll_services)

plimsoll_program(plimsoll
  cli/cluster_source.cc
  cli/fit_command.cc
  cli/fit_output.cc
  cli/main.cc)
target_link_libraries(plimsoll
  PRIVATE plimsoll_client plimsoll_grpc_logs plimsoll_handlers nlohmann_json::nlohmann_json)
