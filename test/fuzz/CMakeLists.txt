# Compiled in every build, so that the targets keep up with the code. Only Clang can link them.
plimsoll_library(plimsoll_fuzz frames.cc main.cc manifests.cc quantities.cc requests.cc
  selectors.cc)
target_link_libraries(plimsoll_fuzz PUBLIC plimsoll_handlers plimsoll_test_basics)

if(PLIMSOLL_SANITIZE STREQUAL "address")
  add_executable(fuzz $<TARGET_OBJECTS:plimsoll_fuzz>)
  target_link_libraries(fuzz PRIVATE plimsoll_fuzz -fsanitize=fuzzer)
endif()
