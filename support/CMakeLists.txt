plimsoll_library(plimsoll_support
  cores.cc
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
  PUBLIC plimsoll_core Threads::Threads
  PRIVATE OpenSSL::SSL spdlog::spdlog $<BUILD_INTERFACE:CLI11::CLI11>
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# Apart, so that the client library needs none of its dependencies.
plimsoll_library(plimsoll_daemon
  daemon/cpu_profile.cc
  daemon/http_endpoints.cc
  daemon/http_server.cc
  daemon/metric_families.cc
  daemon/signals.cc)
target_link_libraries(plimsoll_daemon
  PUBLIC plimsoll_support absl::synchronization PkgConfig::prometheus
  PRIVATE absl::cleanup absl::symbolize PkgConfig::httplib PkgConfig::profiler)

# Apart, so that kube/ does not link gRPC.
plimsoll_library(plimsoll_grpc grpc_logs.cc grpc_unstable.cc)
target_link_libraries(plimsoll_grpc PRIVATE plimsoll_support PkgConfig::grpcpp)
if(grpcpp_VERSION VERSION_LESS 1.65)
  target_compile_definitions(plimsoll_grpc PRIVATE PLIMSOLL_HAS_GPR_LOG_FUNCTION)
endif()
