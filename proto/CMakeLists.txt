# Generated headers are included as "proto/NAME.pb.h".
set(generated_root ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_root})

# plimsoll_generate(TARGET pb|grpc.pb PROTO...)
function(plimsoll_generate target suffix)
  if(suffix STREQUAL "pb")
    set(output_flags --cpp_out=${generated_root})
  else()
    set(output_flags --grpc_out=${generated_root} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
  endif()
  set(sources)
  foreach(proto IN LISTS ARGN)
    string(REPLACE ".proto" ".${suffix}" stem ${generated_root}/proto/${proto})
    add_custom_command(OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} ${output_flags}
              ${CMAKE_CURRENT_SOURCE_DIR}/${proto}
      DEPENDS ${ARGN} VERBATIM)
    list(APPEND sources ${stem}.cc)
  endforeach()
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} SYSTEM
    PUBLIC $<BUILD_INTERFACE:${generated_root}> $<INSTALL_INTERFACE:include/plimsoll>)
endfunction()

set(services autoscaler/expander.proto autoscaler/provider.proto health/health.proto
  karmada/service.proto plimsoll/v1/estimator.proto)

plimsoll_generate(plimsoll_messages pb
  k8s/apps.proto k8s/autoscaling.proto k8s/core.proto k8s/kubeconfig.proto k8s/meta.proto
  k8s/pod.proto k8s/policy.proto k8s/resource.proto k8s/storage.proto karmada/messages.proto
  plimsoll/v1/freshness.proto plimsoll/v1/hpa.proto plimsoll/v1/outcome.proto
  plimsoll/v1/provisioning.proto
  plimsoll/v1/reason.proto plimsoll/v1/rollout.proto plimsoll/v1/scaling.proto
  plimsoll/v1/survey.proto plimsoll/v1/survive.proto plimsoll/v1/workload.proto ${services})
target_link_libraries(plimsoll_messages PUBLIC protobuf::libprotobuf)
plimsoll_precompile(plimsoll_messages <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h> <google/protobuf/message.h> <google/protobuf/wire_format.h>)

plimsoll_generate(plimsoll_services grpc.pb ${services})
target_link_libraries(plimsoll_services PUBLIC plimsoll_messages PkgConfig::grpcpp)
plimsoll_precompile(plimsoll_services <google/protobuf/message.h> <grpcpp/grpcpp.h>)
