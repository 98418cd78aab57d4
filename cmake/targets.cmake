function(plimsoll_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers -Wshadow -Wimplicit-fallthrough -Wnon-virtual-dtor)
  if(PLIMSOLL_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Compiles each of a target's sub-folders as one unit. Nearly all of a file's time in the compiler
# and in clang-tidy goes to its headers, which the unit reads once.
function(plimsoll_units target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PLIMSOLL_UNITS} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    string(REGEX MATCH "^/((unit|e2e)/)?([^/]+/)?" folder /${source})
    string(MAKE_C_IDENTIFIER "in${folder}" unit)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()

# For a target of many units: reads the common library headers, and those given, only once.
function(plimsoll_precompile target)
  if(PLIMSOLL_UNITS)
    target_precompile_headers(${target} PRIVATE <algorithm> <functional> <map> <memory> <optional>
      <ranges> <set> <string> <vector> ${ARGN})
  endif()
endfunction()
set(plimsoll_absl_headers <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
  <absl/container/inlined_vector.h> <absl/status/statusor.h> <absl/strings/str_cat.h>
  <absl/strings/str_format.h> <absl/strings/str_join.h> <absl/time/time.h>)

# A static library of the current top-level folder. Its include path holds a link to that folder
# alone, so a file can include only the folders that its target links.
function(plimsoll_library target)
  add_library(${target} STATIC ${ARGN})
  plimsoll_warnings(${target})
  plimsoll_units(${target} ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(include_root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${folder} SYMBOLIC)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${include_root}> $<INSTALL_INTERFACE:include/plimsoll>)
endfunction()

function(plimsoll_program target)
  add_executable(${target} ${ARGN})
  plimsoll_warnings(${target})
  plimsoll_units(${target} ${ARGN})
endfunction()

# For a program that serves calls or reads whole clusters, or measures one that does. No symbol
# refers to the allocator.
function(plimsoll_use_tcmalloc target)
  target_link_options(${target} PRIVATE
    LINKER:--push-state,--no-as-needed,${tcmalloc_LINK_LIBRARIES},--pop-state)
endfunction()

# Puts text files into a program. For page.html, "embedded/page_html.h" defines embedded::page_html.
function(plimsoll_embed target)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${target}_files)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${root}/embedded/${name}.h @ONLY CONTENT
      "#pragma once\nnamespace embedded { inline constexpr const char* @name@ = R\"embedded(@text@)embedded\"; }\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${root})
endfunction()
