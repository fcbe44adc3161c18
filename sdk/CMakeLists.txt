# The kernels keep vectors in structs, which those of no fixed size do not allow. SSSE3 adds nothing to SSE4.
add_library(posecast_highway INTERFACE)
target_link_libraries(posecast_highway INTERFACE hwy::hwy)
target_compile_definitions(posecast_highway INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # Every 64-bit Arm has NEON, so this turns off Highway's run-time dispatch, which would use NEON only beside AES.
  target_compile_definitions(posecast_highway INTERFACE TOOLCHAIN_MISS_SYS_AUXV_H)
endif()

posecast_target(posecast_base STATIC HEADERS common
  FILES posecast/base/*.cc
  PUBLIC absl::statusor)

posecast_target(posecast_pose STATIC
  FILES posecast/pose/*.cc
  KERNELS
    posecast/pose/kernels/instruction_set.cc
    posecast/pose/kernels/local_kernels.cc
    posecast/pose/kernels/model_kernels.cc
  PUBLIC glm::glm
  PRIVATE posecast_highway)
target_compile_features(posecast_pose PUBLIC cxx_std_20)

# It takes no precompiled header, since those include Protobuf.
posecast_target(posecast_skeleton STATIC
  FILES posecast/skeleton/*.cc
  PUBLIC posecast_pose absl::statusor
  PRIVATE absl::function_ref absl::strings)

posecast_target(posecast_wire STATIC HEADERS common
  FILES posecast/wire/*.cc posecast/messages/*.cc posecast/codec/*.cc posecast/datagram/*.cc
  KERNELS
    posecast/codec/quantize_kernels.cc
    posecast/codec/triple_kernels.cc
  PUBLIC posecast_base posecast_pose posecast_messages absl::function_ref absl::strings
  PRIVATE posecast_highway)
target_sources(posecast_wire PRIVATE ${PROJECT_BINARY_DIR}/proto/posecast/v1/converters.cc)
add_dependencies(posecast_wire posecast_converters)

# The world reads users' files with these two, and the C libraries read JSON commands.
if(POSECAST_BUILD_WORLD OR POSECAST_BUILD_BINDINGS)
  posecast_target(posecast_diagnostics STATIC HEADERS common
    FILES posecast/diagnostics/*.cc
    PUBLIC absl::statusor fmt::fmt
    PRIVATE $<BUILD_INTERFACE:posecast_found::rapidjson>)

  posecast_target(posecast_json STATIC HEADERS common
    FILES posecast/json/*.cc
    PUBLIC posecast_diagnostics posecast_messages
    PRIVATE nlohmann_json::nlohmann_json)
endif()

posecast_target(posecast_playback STATIC HEADERS common
  FILES posecast/playback/*.cc posecast/player/*.cc
  PUBLIC posecast_wire posecast_skeleton
  PRIVATE nlohmann_json::nlohmann_json)
add_library(posecast::playback ALIAS posecast_playback)

if(NOT posecast_builds_client)
  return()
endif()

posecast_target(posecast_builder STATIC HEADERS common
  FILES posecast/builder/*.cc
  PUBLIC posecast_wire
  PRIVATE nlohmann_json::nlohmann_json)

posecast_target(posecast_client STATIC HEADERS rpc
  FILES posecast/client/*.cc
  PUBLIC posecast_playback posecast_builder
  PRIVATE posecast_services)
add_library(posecast::client ALIAS posecast_client)

if(POSECAST_BUILD_SERVER)
  posecast_target(posecast_tls STATIC
    FILES posecast/tls/*.cc
    PUBLIC posecast_client
    PRIVATE Boost::headers OpenSSL::SSL)

  foreach(transport udp websocket)
    posecast_target(posecast_${transport} STATIC
      FILES posecast/${transport}/*.cc
      PUBLIC posecast_client
      PRIVATE posecast_tls Boost::headers OpenSSL::SSL)
    add_library(posecast::${transport} ALIAS posecast_${transport})
  endforeach()
endif()
