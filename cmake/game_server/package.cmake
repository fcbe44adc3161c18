# Links the self-contained libraries for game servers, and says which files go into their package. The target and the
# install component have the same names as the player's.
include(${CMAKE_CURRENT_LIST_DIR}/../player/library.cmake)

# A world's ticks and its importers are compiled for speed too.
foreach(target posecast_graph posecast_import posecast_stream posecast_world)
  target_compile_options(${target} PRIVATE -O2)
  set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endforeach()

posecast_native_library(world posecast_world_c)
install(FILES ${headers}/world.h DESTINATION include/posecast/c)
posecast_install_notices(${POSECAST_SERVER_SOURCES}
  bullet/LICENSE.txt draco/LICENSE meshoptimizer/LICENSE.md tinygltf/LICENSE zlib/LICENSE)

if(posecast_builds_client)
  posecast_native_library(client posecast_client_c)
  # gRPC's threads outlive its handles, so the code must stay when a host unloads it.
  target_link_options(posecast_client_library PRIVATE LINKER:-z,nodelete)
  install(FILES ${headers}/client.h DESTINATION include/posecast/c)
  posecast_install_notices(${POSECAST_SERVER_SOURCES} re2/LICENSE)
  # gRPC's notice also covers upb and address_sorting. It refers to the Apache License, which Abseil's has in full.
  posecast_install_notice(grpc /usr/share/doc/libgrpc-dev/copyright)
  posecast_install_notice(c-ares /usr/share/doc/libc-ares-dev/copyright)
endif()
