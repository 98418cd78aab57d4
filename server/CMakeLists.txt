# Apart, and with only the headers of kube/, so that it is quick to build for ThreadSanitizer.
plimsoll_library(plimsoll_clusters shared_handlers/clusters.cc)
target_link_libraries(plimsoll_clusters PUBLIC plimsoll_messages plimsoll_support)
target_include_directories(plimsoll_clusters PUBLIC ${PROJECT_BINARY_DIR}/include/kube)

# The handlers that the server and the CLI both call. They know nothing of gRPC, so the CLI can answer
# from a dump or a kubeconfig in its own process.
plimsoll_library(plimsoll_shared_handlers
  shared_handlers/consolidate.cc
  shared_handlers/fit.cc
  shared_handlers/hpa.cc
  shared_handlers/node_groups.cc
  shared_handlers/provision.cc
  shared_handlers/rollout.cc
  shared_handlers/scale_down.cc
  shared_handlers/scale_up.cc
  shared_handlers/survey.cc
  shared_handlers/survive.cc
  shared_handlers/unschedulable.cc)
target_link_libraries(plimsoll_shared_handlers PUBLIC plimsoll_clusters plimsoll_kube)

# Those that only the server calls.
plimsoll_library(plimsoll_handlers
  handlers/decoding_cost.cc
  handlers/expander.cc
  handlers/karmada.cc
  handlers/karmada_request.cc
  handlers/templates.cc)
target_link_libraries(plimsoll_handlers PUBLIC plimsoll_shared_handlers)

plimsoll_library(plimsoll_server
  expander_options.cc
  follow/feeds.cc
  follow/fleet.cc
  metrics/call_metrics.cc
  metrics/headroom.cc
  metrics/metrics.cc
  options.cc
  rpc/call.cc
  rpc/expander_server.cc
  rpc/health_service.cc
  rpc/listener.cc
  rpc/messages.cc
  rpc/rpc_server.cc
  rpc/tls_credentials.cc
  run.cc)
target_link_libraries(plimsoll_server
  PUBLIC plimsoll_daemon plimsoll_handlers
  PRIVATE plimsoll_grpc plimsoll_services ${GRPC_REFLECTION_LIBRARY})
plimsoll_precompile(plimsoll_server ${plimsoll_absl_headers} <google/protobuf/message.h>)

plimsoll_program(plimsoll-estimator main.cc)
target_link_libraries(plimsoll-estimator PRIVATE plimsoll_server)
plimsoll_use_tcmalloc(plimsoll-estimator)
# No code refers to the descriptor of a file that holds only a service, but reflection needs it.
set_property(TARGET plimsoll-estimator PROPERTY LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,plimsoll_messages)
