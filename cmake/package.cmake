# What `cmake --install` and CPack's .deb hold.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS plimsoll plimsoll-autoscaler plimsoll-descheduler plimsoll-estimator)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK plimsoll ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kubectl-plimsoll SYMBOLIC)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kubectl-plimsoll TYPE BIN)
install(FILES client/cli/completion/plimsoll.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME plimsoll)
install(DIRECTORY proto DESTINATION ${CMAKE_INSTALL_DATADIR}/plimsoll FILES_MATCHING PATTERN *.proto)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md TYPE DOC)

# plimsoll::client and plimsoll::core. The others are there because those two link them.
foreach(library cel client core grpc messages services support)
  set_target_properties(plimsoll_${library} PROPERTIES EXPORT_NAME ${library})
  target_compile_features(plimsoll_${library} INTERFACE cxx_std_20)
  install(TARGETS plimsoll_${library} EXPORT plimsoll)
endforeach()
install(DIRECTORY estimator_core ${PROJECT_BINARY_DIR}/generated/proto DESTINATION include/plimsoll
  FILES_MATCHING PATTERN *.h PATTERN compat EXCLUDE)
install(DIRECTORY estimator_core/compat/ DESTINATION include/plimsoll/estimator_core
  FILES_MATCHING PATTERN *.h)
# Its users may rely on the names that it brought in with this header.
install(CODE [[file(APPEND
  "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/include/plimsoll/estimator_core/scaling/up/scale_up.h"
  "\n#include \"estimator_core/scaling/up/grower.h\"\n")]])
foreach(header client/library/channel.h client/library/client_options.h
               client/library/estimator_client.h support/flags/flag_set.h support/tls_files.h)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION include/plimsoll/${folder})
endforeach()

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/plimsoll)
install(EXPORT plimsoll NAMESPACE plimsoll:: FILE plimsoll-targets.cmake DESTINATION ${config_dir})
write_basic_package_version_file(plimsoll-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/plimsoll-config.cmake ${PROJECT_BINARY_DIR}/plimsoll-config-version.cmake
  DESTINATION ${config_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Plimsoll project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Tells how many more replicas fit in a Kubernetes cluster")
set(CPACK_PACKAGE_DESCRIPTION
  "The estimator, its command line, a descheduler, an autoscaler, and C++ libraries.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libabsl-dev, libgrpc++-dev, libhwy-dev, libprotobuf-dev, libre2-dev, libspdlog-dev, libssl-dev, pkg-config")
include(CPack)
