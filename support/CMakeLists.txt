plimsoll_library(plimsoll_support
  daemon/cpu_profile.cc
  daemon/http_endpoints.cc
  daemon/http_server.cc
  daemon/metric_families.cc
  daemon/signals.cc
  flags/endpoint_options.cc
  flags/feature_gates.cc
  flags/flag_set.cc
  flags/host_port.cc
  flags/log_options.cc
  log.cc
  read_file.cc
  reloading_tls.cc
  tls_files.cc
  version.cc)
set_source_files_properties(version.cc PROPERTIES
  COMPILE_DEFINITIONS PLIMSOLL_VERSION="${PROJECT_VERSION}")
target_link_libraries(plimsoll_support
  PUBLIC plimsoll_core absl::synchronization PkgConfig::prometheus Threads::Threads
  PRIVATE absl::cleanup absl::str_format absl::symbolize CLI11::CLI11
          nlohmann_json::nlohmann_json OpenSSL::SSL
          PkgConfig::httplib PkgConfig::profiler spdlog::spdlog)

# Apart, so that kube/ does not link gRPC.
plimsoll_library(plimsoll_grpc_logs grpc_logs.cc)
target_link_libraries(plimsoll_grpc_logs PRIVATE plimsoll_support PkgConfig::grpcpp)
if(grpcpp_VERSION VERSION_LESS 1.65)
  target_compile_definitions(plimsoll_grpc_logs PRIVATE PLIMSOLL_HAS_GPR_LOG_FUNCTION)
endif()
