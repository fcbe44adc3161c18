# The checkout's path is in one small file of its own, so that all other objects can be cached for any checkout.
file(CONFIGURE OUTPUT source_folder.cc CONTENT
  "namespace posecast {\nconst char* SourceFolderPath() { return \"${PROJECT_SOURCE_DIR}\"; }\n}\n")
add_library(posecast_source_folder STATIC ${CMAKE_CURRENT_BINARY_DIR}/source_folder.cc)
target_include_directories(posecast_source_folder PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# The reference evaluator, the harness and the benchmarks are optimized like the product.
posecast_target(posecast_oracle STATIC HEADERS common
  FILES oracle/*.cc
  PUBLIC posecast_pose)

posecast_target(posecast_harness STATIC HEADERS common
  FILES harness/*.cc
  PUBLIC posecast_demo posecast_source_folder Threads::Threads)

posecast_target(posecast_counter STATIC
  FILES allocations/counter.cc)

posecast_target(posecast_bench PROGRAM HEADERS rpc
  FILES bench/*.cc
  EXCEPT bench/ozz/*.cc
  PRIVATE posecast_oracle posecast_harness posecast_counter posecast_demo posecast_services
    absl::synchronization CLI11::CLI11 TBB::tbb)
add_dependencies(posecast_bench posecast)

# The benchmarks' peer, if it is installed. It has no CMake config, and its release libraries may end in _r.
find_path(OZZ_INCLUDE_DIR ozz/animation/runtime/sampling_job.h)
if(OZZ_INCLUDE_DIR)
  posecast_target(posecast_ozz_peer STATIC
    FILES bench/ozz/*.cc
    PRIVATE posecast_pose)
  target_include_directories(posecast_ozz_peer SYSTEM PRIVATE ${OZZ_INCLUDE_DIR})
  target_compile_options(posecast_ozz_peer PRIVATE -Wno-ignored-attributes)
  foreach(part animation_offline animation base)
    find_library(OZZ_${part} NAMES ozz_${part}_r ozz_${part} HINTS ${OZZ_INCLUDE_DIR}/../lib REQUIRED)
    target_link_libraries(posecast_ozz_peer PRIVATE ${OZZ_${part}})
  endforeach()
  target_link_libraries(posecast_bench PRIVATE posecast_ozz_peer)
  target_compile_definitions(posecast_bench PRIVATE POSECAST_HAS_OZZ)
endif()

posecast_target(posecast_test_support STATIC HEADERS test
  FILES support/*.cc
  PUBLIC posecast_demo posecast_harness GTest::gmock gRPC::grpc++
  PRIVATE posecast_httplib draco::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json ZLIB::ZLIB)

function(posecast_tests name)
  posecast_target(${name} PROGRAM HEADERS test ${ARGN} PRIVATE posecast_test_support GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

posecast_tests(sdk_tests
  FILES pose/*.cc wire/*.cc messages/*.cc json/*.cc playback/*.cc builder/*.cc
  PRIVATE posecast_oracle)

posecast_tests(import_tests
  FILES import/*.cc rig/*.cc folder/*.cc authoring/*.cc demo/*.cc
  PRIVATE posecast_mannequin nlohmann_json::nlohmann_json)
add_dependencies(import_tests posecast_demo_files)

posecast_tests(graph_tests
  FILES graph/*.cc)
add_dependencies(graph_tests posecast_demo_files)

posecast_tests(server_tests
  FILES world/*.cc ragdoll/*.cc stream/*.cc service/*.cc
  PRIVATE posecast_services gRPC::grpc++_reflection TBB::tbb)
add_dependencies(server_tests posecast_demo_files)

posecast_tests(player_tests
  FILES player/*.cc
  PRIVATE posecast_prediction)
add_dependencies(player_tests posecast_demo_files)

posecast_tests(operations_tests
  FILES access/*.cc host/*.cc loadtest/*.cc
  PRIVATE posecast_loadtest posecast_services spdlog::spdlog)

posecast_target(posecast_specimens STATIC HEADERS common
  FILES formats/specimens.cc
  PUBLIC posecast_harness)

posecast_target(make_specimens PROGRAM HEADERS common
  FILES formats/main.cc
  PRIVATE posecast_specimens)
set_target_properties(make_specimens PROPERTIES EXCLUDE_FROM_ALL ON)

posecast_target(posecast_fuzz_targets STATIC HEADERS test
  FILES fuzz/*.cc
  EXCEPT fuzz/main.cc fuzz/fuzz_test.cc
  PUBLIC posecast_specimens posecast_test_support
  PRIVATE posecast_services nlohmann_json::nlohmann_json spdlog::spdlog)

posecast_tests(input_tests
  FILES formats/*_test.cc fuzz/*_test.cc
  PRIVATE posecast_fuzz_targets)

# Only the fuzz preset can link it.
posecast_target(posecast_fuzz PROGRAM
  FILES fuzz/main.cc
  PRIVATE posecast_fuzz_targets absl::synchronization)
target_link_options(posecast_fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(posecast_fuzz PROPERTIES EXCLUDE_FROM_ALL ON)

# With as little as it needs, since it is built once more for ThreadSanitizer.
posecast_target(handoff_tests PROGRAM
  FILES threads/*.cc harness/temp_folder.cc
  PRIVATE posecast_host posecast_playback posecast_source_folder GTest::gtest_main)
add_test(NAME handoff_tests COMMAND handoff_tests --gtest_brief=1)

# It links nothing else of ours, which shows that the mapper needs no more.
posecast_target(skeleton_tests PROGRAM
  FILES skeleton/*.cc
  PRIVATE posecast_skeleton GTest::gmock GTest::gtest_main)
target_compile_options(skeleton_tests PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
add_test(NAME skeleton_tests COMMAND skeleton_tests --gtest_brief=1)

posecast_target(soak_tests PROGRAM HEADERS test
  FILES soak/*.cc
  PRIVATE posecast_test_support GTest::gtest_main nlohmann_json::nlohmann_json)
add_dependencies(soak_tests posecast)
set_target_properties(soak_tests PROPERTIES EXCLUDE_FROM_ALL ON)

# Apart, since it replaces the `new` and `delete` that the sanitizers check.
posecast_tests(memory_tests
  FILES allocations/*_test.cc
  PRIVATE posecast_counter)
add_dependencies(memory_tests posecast_demo_files)

posecast_tests(e2e_tests
  FILES e2e/*.cc
  PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(e2e_tests posecast game_server console_client graph_builder duel in_process predicting_client)

# The tests run these by name, like the build's own programs.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(tool haproxy prometheus promtool)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/support/run-tool ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${tool} SYMBOLIC)
endforeach()

# A process cannot have both the C libraries and the C++ ones.
posecast_target(c_tests PROGRAM HEADERS test
  FILES bindings/*.cc harness/temp_folder.cc support/process.cc
  PRIVATE posecast_client_c posecast_player_c posecast_world_c posecast_source_folder absl::statusor glm::glm
    gRPC::grpc++ GTest::gmock GTest::gtest_main)
add_test(NAME c_tests COMMAND c_tests --gtest_brief=1)
add_dependencies(c_tests posecast c_client)

# `./dev release-check platforms` plays this program's recordings with the player's packages.
posecast_target(record_platforms PROGRAM HEADERS common
  FILES platforms/record.cc
  PRIVATE posecast_player_c posecast_c_common posecast_folder posecast_stream posecast_replay)
set_target_properties(record_platforms PROPERTIES POSECAST_SHARES_MESSAGES ON)
add_dependencies(record_platforms posecast_demo_files)
add_library(posecast_replay STATIC platforms/replay.c platforms/print.c)
target_link_libraries(posecast_replay PRIVATE posecast_player_c)
set_target_properties(posecast_replay PROPERTIES UNITY_BUILD OFF)
# The game servers' packages import this program's models.
posecast_target(write_platform_models PROGRAM
  FILES platforms/write_models.cc
  PRIVATE posecast_test_support)

# The interpreters are not built for the sanitizers, which have the C libraries through c_tests.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  foreach(language python lua csharp)
    add_test(NAME ${language}_tests
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bindings/run ${language} ${PROJECT_BINARY_DIR} ${POSECAST_PYTHON})
    set_tests_properties(${language}_tests PROPERTIES TIMEOUT 300)
  endforeach()
  foreach(subject credentials libraries proxy release_check samples services)
    add_test(NAME deploy_${subject}_tests COMMAND ${POSECAST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/deploy/test_${subject}.py)
    set_tests_properties(deploy_${subject}_tests PROPERTIES
      ENVIRONMENT POSECAST_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endif()

if(POSECAST_BUILD_VIEWER)
  posecast_target(viewer_tests PROGRAM HEADERS test
    FILES viewer/*.cc
    PRIVATE posecast_test_support GTest::gtest_main PkgConfig::viewer)
  add_dependencies(viewer_tests posecast viewer)
  add_test(NAME viewer_tests COMMAND xvfb-run --auto-servernum $<TARGET_FILE:viewer_tests> --gtest_brief=1)
endif()

if(POSECAST_BUILD_STUDIO)
  add_test(NAME studio_tests COMMAND ${POSECAST_NPM} test --silent WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # A browser that draws without a GPU takes all the cores.
  set_tests_properties(studio_tests PROPERTIES
    ENVIRONMENT "POSECAST_BUILD=${PROJECT_BINARY_DIR};POSECAST_PYTHON=${POSECAST_PYTHON}" RUN_SERIAL ON TIMEOUT 900)
endif()
