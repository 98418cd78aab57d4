# What find_package(plimsoll) reads. It gives plimsoll::client and plimsoll::core.
include(CMakeFindDependencyMacro)

find_dependency(absl CONFIG)
find_dependency(hwy CONFIG)
find_dependency(OpenSSL)
find_dependency(PkgConfig)
find_dependency(Protobuf)
find_dependency(spdlog CONFIG)
find_dependency(Threads)
pkg_check_modules(clp REQUIRED IMPORTED_TARGET clp)
pkg_check_modules(grpcpp REQUIRED IMPORTED_TARGET grpc++)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)

include(${CMAKE_CURRENT_LIST_DIR}/plimsoll-targets.cmake)
