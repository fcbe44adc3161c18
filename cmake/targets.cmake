# How every target is compiled, and what `./dev lint` needs to know about it.

if(NOT CMAKE_UNITY_BUILD_BATCH_SIZE)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()

if(NOT MSVC)
  # Whatever a project that fetches this has set. Exceptions only report a lack of memory, and catching them would make
  # the WebAssembly much larger and slower.
  if(NOT EMSCRIPTEN)
    add_compile_options(-fexceptions)
  endif()
  add_compile_options(-fno-fast-math)
  # Without contraction, logic and import give the same bits on every machine. The kernels ask for fused
  # multiply-adds by name.
  add_compile_options(-ffp-contract=off -fno-math-errno)
  # The libraries also go into shared ones. Programs take the same flag, since they share precompiled headers with them.
  if(NOT EMSCRIPTEN)
    add_compile_options(-fPIC -fno-semantic-interposition)
  endif()
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  # A switch over the kinds of node or of recipe operation must not compile if it leaves one out.
  add_compile_options(-Werror=switch)
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-deps>)
endif()

# Other libraries' headers are most of the time that a file takes to compile. Each set is precompiled once, and shared.
function(posecast_precompile name)
  set(source ${PROJECT_BINARY_DIR}/precompiled/${name}.cc)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(posecast_${name}_headers OBJECT EXCLUDE_FROM_ALL ${source})
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;USES")
  target_precompile_headers(posecast_${name}_headers PRIVATE
    <algorithm> <filesystem> <functional> <map> <memory> <optional> <span> <string> <variant> <vector>
    <absl/status/statusor.h> <glm/gtc/quaternion.hpp> <google/protobuf/descriptor.pb.h> ${arg_HEADERS})
  target_link_libraries(posecast_${name}_headers PRIVATE absl::statusor glm::glm protobuf::libprotobuf ${arg_USES})
  set_target_properties(posecast_${name}_headers PROPERTIES UNITY_BUILD OFF)
  # GCC's precompiled header differs each time that it is made. So ccache reads this file in its place, and learns of
  # changes to the headers inside it from -fpch-deps.
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CMakeFiles/posecast_${name}_headers.dir/cmake_pch.hxx.gch.sum CONTENT ${name})
endfunction()

posecast_precompile(common)
if(posecast_builds_client)
  posecast_precompile(rpc HEADERS <grpcpp/grpcpp.h> USES gRPC::grpc++)
endif()
if(POSECAST_BUILD_TESTS)
  posecast_precompile(test HEADERS <gmock/gmock.h> <gtest/gtest.h> USES GTest::gmock gRPC::grpc++)
  # Optimizing GoogleTest's macros takes far longer than running them.
  target_compile_options(posecast_test_headers PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
endif()

# Writes the units that the linter reads. Parsing headers is most of its time too, so a target's files are merged.
# Those that Highway includes once for each instruction set stay apart.
function(posecast_write_lint_units target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "MERGED;APART")
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "NDEBUG;POSECAST_ASSERTIONS;$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(flags "-std=c++20\n-I$<JOIN:$<FILTER:${includes},EXCLUDE,^/usr/include$>,\n-I>\n-D$<JOIN:${definitions},\n-D>\n")
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lint/${target}/compile_flags.txt CONTENT "${flags}")

  posecast_write_unit(${PROJECT_BINARY_DIR}/lint/${target}/merged.cc ${arg_MERGED})
  foreach(source IN LISTS arg_APART)
    cmake_path(GET source FILENAME name)
    posecast_write_unit(${PROJECT_BINARY_DIR}/lint/${target}/${name} ${source})
  endforeach()
endfunction()

# posecast_target(NAME STATIC|SHARED|MODULE|PROGRAM [HEADERS common|rpc|test] [ONE_UNIT] FILES globs...
#                 [EXCEPT globs...] [KERNELS files...] [PUBLIC libraries...] [PRIVATE libraries...])
# A glob also matches in the folders below its own. With ONE_UNIT, a unity build compiles all the files together, so that
# calls between many small classes are inlined.
function(posecast_target target kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "ONE_UNIT" "HEADERS" "FILES;EXCEPT;KERNELS;PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${arg_FILES})
  if(arg_EXCEPT)
    file(GLOB_RECURSE excepted RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${arg_EXCEPT})
  endif()
  list(REMOVE_ITEM sources ${excepted} ${arg_KERNELS})
  set(compiled ${sources})
  if(CMAKE_UNITY_BUILD AND arg_ONE_UNIT)
    list(LENGTH sources count)
    posecast_merge_sources(${target} compiled ${count})
  elseif(CMAKE_UNITY_BUILD)
    posecast_merge_sources(${target} compiled ${CMAKE_UNITY_BUILD_BATCH_SIZE})
  endif()
  if(kind STREQUAL PROGRAM)
    add_executable(${target} ${compiled})
  else()
    add_library(${target} ${kind} ${compiled} ${arg_KERNELS})
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(kind STREQUAL SHARED)
    # CMake would otherwise define NAME_EXPORTS, which the precompiled header was made without.
    set_target_properties(${target} PROPERTIES DEFINE_SYMBOL "")
  endif()
  if(arg_HEADERS)
    target_precompile_headers(${target} REUSE_FROM posecast_${arg_HEADERS}_headers)
    target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:posecast_${arg_HEADERS}_headers,COMPILE_OPTIONS>)
    target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:protobuf::libprotobuf,INTERFACE_COMPILE_DEFINITIONS>)
  endif()
  set_source_files_properties(${arg_KERNELS} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  posecast_write_lint_units(${target} MERGED ${sources} APART ${arg_KERNELS})
endfunction()
