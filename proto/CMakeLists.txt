# Messages are a target apart from services, which bring in gRPC.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/posecast/v1)
set(messages authoring control frame graph rig script stream types)
set(services control stream)
list(TRANSFORM messages REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/posecast/v1/\\0.proto" OUTPUT_VARIABLE all_protos)

function(posecast_generate target names suffix)
  list(TRANSFORM names REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/posecast/v1/\\0.proto" OUTPUT_VARIABLE protos)
  list(TRANSFORM names REPLACE ".+" "${generated}/\\0${suffix}.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM names REPLACE ".+" "${generated}/\\0${suffix}.h" OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${sources} ${headers}
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} ${ARGN} ${protos}
    DEPENDS ${all_protos}
    COMMENT "Generating ${target}")
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
  # Generated files reuse their static names.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF COMPILE_WARNING_AS_ERROR OFF)
endfunction()

posecast_generate(posecast_messages "${messages}" .pb --cpp_out=${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(posecast_messages PUBLIC protobuf::libprotobuf)
target_precompile_headers(posecast_messages REUSE_FROM posecast_common_headers)

posecast_generate(posecast_services "${services}" .grpc.pb --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
  --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
target_link_libraries(posecast_services PUBLIC posecast_messages gRPC::grpc++)
target_precompile_headers(posecast_services REUSE_FROM posecast_rpc_headers)

add_custom_target(posecast_generated DEPENDS ${generated}/types.pb.h ${generated}/stream.grpc.pb.h)
