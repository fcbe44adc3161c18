# With POSECAST_GAME_SERVER_ONLY, this adds the libraries that a world and a client need to those of the player, which
# ../player/dependencies.cmake has.
set(POSECAST_SERVER_SOURCES "" CACHE PATH "A folder with the sources of the libraries that only game servers link")
if(NOT POSECAST_SERVER_SOURCES)
  message(FATAL_ERROR "POSECAST_GAME_SERVER_ONLY needs POSECAST_SERVER_SOURCES. `./dev package` sets it.")
endif()

# posecast_merged_dependency(TARGET ALIAS FOLDER files...) compiles the files, which are in FOLDER, as a few units.
function(posecast_merged_dependency target alias folder)
  set(files ${ARGN})
  posecast_merge_sources(${target} files 64)
  add_library(${target} STATIC ${files})
  target_include_directories(${target} SYSTEM PUBLIC ${sources}/${folder})
  add_library(${alias} ALIAS ${target})
endfunction()

# posecast_archive(NAME libraries...) makes the target posecast_archive::NAME of the system's static library, libNAME.a.
function(posecast_archive name)
  find_library(file lib${name}.a NO_CACHE REQUIRED)
  add_library(posecast_archive::${name} STATIC IMPORTED GLOBAL)
  set_target_properties(posecast_archive::${name} PROPERTIES IMPORTED_LOCATION ${file})
  target_link_libraries(posecast_archive::${name} INTERFACE ${ARGN})
endfunction()

block()
  set(sources ${POSECAST_SERVER_SOURCES})
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  string(APPEND CMAKE_C_FLAGS " -w -DNDEBUG -fmacro-prefix-map=${sources}/=")
  string(APPEND CMAKE_CXX_FLAGS " -w -ffp-contract=off -fmacro-prefix-map=${sources}/=")

  # Bullet lists its files in these three. Ragdolls call nothing in those that are left out.
  set(files)
  foreach(part LinearMath BulletCollision BulletDynamics)
    file(STRINGS ${sources}/bullet/src/bt${part}All.cpp lines REGEX "^#include")
    list(TRANSFORM lines REPLACE "#include \"(.*)\".*" "\\1")
    list(APPEND files ${lines})
  endforeach()
  list(FILTER files EXCLUDE REGEX "/(Character|Featherstone|Gimpact|MLCPSolvers|TaskScheduler|Vehicle)/")
  list(FILTER files EXCLUDE REGEX "(Mt|BatchedConstraints|Importer)\\.cpp")
  posecast_merged_dependency(bullet posecast_found::bullet bullet/src ${files})
  target_compile_definitions(bullet PUBLIC BT_USE_DOUBLE_PRECISION=1)
  target_compile_options(bullet PRIVATE -O2 -fno-semantic-interposition)

  # Only Draco's decoders are compiled. Its own build would write this header, with the same features.
  file(GLOB_RECURSE files RELATIVE ${sources}/draco/src ${sources}/draco/src/draco/*.cc)
  list(FILTER files INCLUDE REGEX "^draco/(attributes|compression|core|mesh|metadata|point_cloud)/")
  list(FILTER files EXCLUDE REGEX "test|encod|builder|timer|/mesh_(are_equivalent|cleanup|stripifier)")
  posecast_merged_dependency(draco draco::draco draco/src ${files})
  set(features MESH_COMPRESSION POINT_CLOUD_COMPRESSION NORMAL_ENCODING STANDARD_EDGEBREAKER PREDICTIVE_EDGEBREAKER
    BACKWARDS_COMPATIBILITY)
  list(TRANSFORM features REPLACE ".+" "#define DRACO_\\0_SUPPORTED\n")
  list(JOIN features "" lines)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/draco/draco/draco_features.h CONTENT "${lines}")
  target_include_directories(draco SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/draco)

  set(files indexcodec vertexcodec vertexfilter)
  list(TRANSFORM files REPLACE ".+" "meshoptimizer/src/\\0.cpp")
  posecast_dependency(meshoptimizer meshoptimizer::meshoptimizer meshoptimizer/src ${files})

  # server/CMakeLists.txt compiles this header's implementation.
  posecast_dependency(tinygltf posecast_found::tinygltf tinygltf)

  # FBX files are only inflated, but gRPC also deflates.
  set(files adler32 crc32 deflate inffast inflate inftrees trees uncompr zutil)
  list(TRANSFORM files REPLACE ".+" "zlib/\\0.c")
  posecast_dependency(zlib ZLIB::ZLIB zlib ${files})

  # gRPC takes far too long to compile, and Debian's static libraries of it can go into a shared one. They were compiled
  # with the same Abseil as the player's. OpenSSL stays the system's, so that it gets the system's security updates.
  if(posecast_builds_client)
    # The code in Debian's libre2.a cannot go into a shared library. Its generated tables can, and the sources lack them.
    posecast_archive(re2)
    file(GLOB files RELATIVE ${sources} ${sources}/re2/re2/*.cc)
    posecast_dependency(re2 re2::re2 re2 ${files} re2/util/rune.cc re2/util/strutil.cc)
    target_link_libraries(re2 PRIVATE posecast_archive::re2)

    find_package(OpenSSL 3 REQUIRED GLOBAL)
    foreach(name address_sorting cares upb)
      posecast_archive(${name})
    endforeach()
    posecast_archive(gpr absl::cord absl::random_random absl::status absl::synchronization absl::time)
    posecast_archive(grpc posecast_archive::gpr posecast_archive::address_sorting posecast_archive::cares
      posecast_archive::upb absl::flat_hash_map absl::statusor OpenSSL::SSL re2::re2 ZLIB::ZLIB)
    posecast_archive(grpc++ posecast_archive::grpc protobuf::libprotobuf)
    add_library(gRPC::grpc++ ALIAS posecast_archive::grpc++)

    find_program(POSECAST_GRPC_PLUGIN grpc_cpp_plugin REQUIRED)
    add_executable(gRPC::grpc_cpp_plugin IMPORTED)
    set_target_properties(gRPC::grpc_cpp_plugin PROPERTIES IMPORTED_LOCATION ${POSECAST_GRPC_PLUGIN})
  endif()
endblock()
set(posecast_compiles_tinygltf TRUE)
