# Messages are a target apart from services, which bring in gRPC.
set(generated ${CMAKE_CURRENT_BINARY_DIR})
set(messages authoring command control frame graph hit interest obstacle options pack program query rig saved script state status stream tick types)
set(services control stream)
list(TRANSFORM messages PREPEND posecast/v1/)
list(TRANSFORM services PREPEND posecast/v1/)
list(TRANSFORM messages REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0.proto" OUTPUT_VARIABLE message_protos)
add_custom_target(posecast_generated)

function(posecast_generate target names suffix)
  list(TRANSFORM names REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0.proto" OUTPUT_VARIABLE protos)
  list(TRANSFORM names REPLACE ".+" "${generated}/\\0${suffix}.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM names REPLACE ".+" "${generated}/\\0${suffix}.h" OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${sources} ${headers}
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} ${ARGN} ${protos}
    DEPENDS ${protos} ${message_protos}
    COMMENT "Generating ${target}")
  add_custom_target(${target}_sources DEPENDS ${sources})
  add_dependencies(posecast_generated ${target}_sources)

  add_library(${target} STATIC ${sources})
  add_dependencies(${target} ${target}_sources)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
  # Generated files reuse their static names.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF COMPILE_WARNING_AS_ERROR OFF)
endfunction()

posecast_generate(posecast_static_messages "${messages}" .pb --cpp_out=${generated})
target_precompile_headers(posecast_static_messages REUSE_FROM posecast_common_headers)

# The converters and the tables of methods are generated from the options in the proto files.
if(NOT posecast_is_self_contained)
  posecast_target(posecast_generator PROGRAM HEADERS common
    FILES generator/*.cc
    PRIVATE posecast_static_messages absl::statusor absl::strings)
endif()
add_custom_command(OUTPUT ${generated}/posecast/v1/generator.stamp
  BYPRODUCTS ${generated}/posecast/v1/converters.h ${generated}/posecast/v1/converters.cc ${generated}/posecast/v1/methods.h
  COMMAND posecast_generator ${generated}/posecast/v1
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/posecast/v1/generator.stamp
  DEPENDS posecast_generator
  COMMENT "Generating the converters and the tables of methods")
add_custom_target(posecast_converters DEPENDS ${generated}/posecast/v1/generator.stamp)
add_dependencies(posecast_generated posecast_converters)

# Protobuf ends a process that has a message twice. So the C libraries, which may both be in one, share a copy.
add_library(posecast_messages INTERFACE)
if(POSECAST_BUILD_BINDINGS AND NOT posecast_is_self_contained)
  add_library(posecast_shared_messages SHARED $<TARGET_OBJECTS:posecast_static_messages>)
  add_dependencies(posecast_shared_messages posecast_static_messages)
  target_include_directories(posecast_shared_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
  target_link_libraries(posecast_shared_messages PUBLIC protobuf::libprotobuf absl::base)
  set_target_properties(posecast_shared_messages PROPERTIES
    OUTPUT_NAME posecast_messages-${PROJECT_VERSION} LINKER_LANGUAGE CXX)
  set(is_shared "$<BOOL:$<TARGET_PROPERTY:POSECAST_SHARES_MESSAGES>>")
  target_link_libraries(posecast_messages INTERFACE
    $<BUILD_INTERFACE:$<IF:${is_shared},posecast_shared_messages,posecast_static_messages>>
    $<INSTALL_INTERFACE:posecast::posecast_static_messages>)
else()
  target_link_libraries(posecast_messages INTERFACE posecast_static_messages)
endif()

if(NOT posecast_builds_client)
  return()
endif()

posecast_generate(posecast_health grpc/health/v1/health .pb --cpp_out=${generated})
target_precompile_headers(posecast_health REUSE_FROM posecast_common_headers)

posecast_generate(posecast_services "${services}" .grpc.pb --grpc_out=${generated}
  --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
target_link_libraries(posecast_services PUBLIC posecast_messages gRPC::grpc++)
target_precompile_headers(posecast_services REUSE_FROM posecast_rpc_headers)
