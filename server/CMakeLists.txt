posecast_target(posecast_storage STATIC HEADERS common
  FILES posecast/storage/*.cc
  PUBLIC posecast_base protobuf::libprotobuf
  PRIVATE absl::strings fmt::fmt)

posecast_target(posecast_rig STATIC HEADERS common
  FILES posecast/rig/*.cc
  PUBLIC posecast_wire posecast_diagnostics)

posecast_target(posecast_graph STATIC
  FILES posecast/graph/*.cc
  PUBLIC posecast_rig)
# Otherwise the code that compiles nodes uses up the budget for inlining in the code that runs them. A precompiled
# header would bring back the usual settings.
target_compile_options(posecast_graph PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=150;--param=max-inline-insns-single=200>")

posecast_target(posecast_prediction STATIC HEADERS common
  FILES posecast/prediction/*.cc
  PUBLIC posecast_playback
  PRIVATE posecast_graph posecast_storage)
add_library(posecast::prediction ALIAS posecast_prediction)

# The C libraries predict, so they need the targets above even in a build without the world.
if(NOT POSECAST_BUILD_WORLD)
  return()
endif()

if(posecast_compiles_tinygltf)
  # Posecast never has TinyGLTF decode an image, so it needs none of the headers that TinyGLTF bundles.
  file(CONFIGURE OUTPUT tinygltf.cc
    CONTENT "#include <nlohmann/json.hpp>\n#define TINYGLTF_IMPLEMENTATION\n#include <tiny_gltf.h>\n")
  add_library(posecast_tinygltf STATIC ${CMAKE_CURRENT_BINARY_DIR}/tinygltf.cc)
  target_compile_definitions(posecast_tinygltf
    PUBLIC TINYGLTF_NO_STB_IMAGE TINYGLTF_NO_STB_IMAGE_WRITE
    PRIVATE TINYGLTF_NO_INCLUDE_JSON)
  target_link_libraries(posecast_tinygltf
    PUBLIC $<BUILD_INTERFACE:posecast_found::tinygltf>
    PRIVATE nlohmann_json::nlohmann_json)
else()
  add_library(posecast_tinygltf INTERFACE)
  target_link_libraries(posecast_tinygltf INTERFACE posecast_found::tinygltf)
endif()

posecast_target(posecast_import STATIC HEADERS common
  FILES posecast/import/*.cc
  PUBLIC posecast_rig posecast_storage posecast_json
  PRIVATE draco::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json posecast_tinygltf ZLIB::ZLIB)

posecast_target(posecast_folder STATIC HEADERS common
  FILES posecast/folder/*.cc
  PUBLIC posecast_graph posecast_import)

posecast_target(posecast_world STATIC HEADERS common ONE_UNIT
  FILES posecast/world/*.cc
  PUBLIC posecast_graph posecast_storage
  PRIVATE absl::inlined_vector)
if(posecast_is_self_contained)
  # oneTBB does not support being linked statically.
  target_compile_definitions(posecast_world PRIVATE POSECAST_WITHOUT_TBB)
else()
  target_link_libraries(posecast_world PRIVATE TBB::tbb)
endif()

posecast_target(posecast_queries STATIC HEADERS common
  FILES posecast/queries/*.cc
  PUBLIC posecast_world)

posecast_target(posecast_ragdoll STATIC HEADERS common
  FILES posecast/ragdoll/*.cc
  PUBLIC posecast_world
  PRIVATE posecast_found::bullet)
# Bullet's own files give this as an option at best, where the linter does not look.
target_compile_definitions(posecast_ragdoll PRIVATE BT_USE_DOUBLE_PRECISION=1)

# posecast_world alone needs neither the importers nor Bullet.
add_library(posecast_whole_world INTERFACE)
target_link_libraries(posecast_whole_world INTERFACE posecast_folder posecast_ragdoll)
add_library(posecast::world ALIAS posecast_whole_world)

posecast_target(posecast_stream STATIC HEADERS common ONE_UNIT
  FILES posecast/stream/*.cc
  PUBLIC posecast_world absl::flat_hash_map)
add_library(posecast::stream ALIAS posecast_stream)

if(NOT POSECAST_BUILD_SERVER)
  return()
endif()

posecast_target(posecast_host STATIC HEADERS common
  FILES posecast/host/*.cc
  PUBLIC posecast_stream posecast_folder posecast_ragdoll Threads::Threads
  PRIVATE prometheus-cpp::core spdlog::spdlog)
target_compile_definitions(posecast_host PRIVATE POSECAST_VERSION="${PROJECT_VERSION}")

posecast_target(posecast_access STATIC HEADERS common
  FILES posecast/access/*.cc
  PUBLIC posecast_import OpenSSL::Crypto OpenSSL::SSL
  PRIVATE cpp-jwt::cpp-jwt nlohmann_json::nlohmann_json)
# cpp-jwt's headers use what OpenSSL 3 has deprecated.
target_compile_definitions(posecast_access PRIVATE OPENSSL_SUPPRESS_DEPRECATED=1)

posecast_target(posecast_service STATIC HEADERS rpc
  FILES posecast/service/*.cc
  PUBLIC posecast_host posecast_access
  PRIVATE posecast_queries posecast_services posecast_health posecast_tls Boost::headers gRPC::grpc++_reflection spdlog::spdlog)
add_library(posecast::server ALIAS posecast_service)

if(NOT POSECAST_BUILD_TOOLS)
  return()
endif()

posecast_target(posecast_authoring STATIC HEADERS common
  FILES posecast/authoring/*.cc
  EXCEPT posecast/authoring/schemas/*.cc
  PUBLIC posecast_import
  PRIVATE nlohmann_json::nlohmann_json)

posecast_target(posecast_demo STATIC HEADERS common
  FILES posecast/demo/*.cc
  EXCEPT posecast/demo/mannequin/*.cc
  PUBLIC posecast_service posecast_udp posecast_websocket posecast_authoring)

posecast_target(posecast_loadtest STATIC HEADERS rpc
  FILES posecast/loadtest/*.cc
  PUBLIC posecast_demo
  PRIVATE posecast_services nlohmann_json::nlohmann_json)

add_library(posecast_httplib INTERFACE)
target_link_libraries(posecast_httplib INTERFACE posecast_found::httplib OpenSSL::SSL)

posecast_target(posecast_studio STATIC HEADERS common
  FILES posecast/studio/*.cc
  PUBLIC posecast_service posecast_client posecast_authoring
  PRIVATE nlohmann_json::nlohmann_json posecast_httplib)

posecast_target(posecast PROGRAM HEADERS common
  FILES posecast/cli/*.cc
  PRIVATE posecast_loadtest posecast_studio absl::synchronization CLI11::CLI11 gRPC::gpr nlohmann_json::nlohmann_json spdlog::spdlog)
target_compile_definitions(posecast PRIVATE POSECAST_VERSION="${PROJECT_VERSION}")
if(POSECAST_USE_MIMALLOC)
  target_link_libraries(posecast PRIVATE $<IF:$<TARGET_EXISTS:mimalloc>,mimalloc,mimalloc-static>)
  target_compile_definitions(posecast PRIVATE POSECAST_USE_MIMALLOC)
endif()

# The demo character is generated, and lies where an installed program would find it.
posecast_target(posecast_mannequin STATIC HEADERS common
  FILES posecast/demo/mannequin/*.cc
  EXCEPT posecast/demo/mannequin/main.cc
  PUBLIC glm::glm
  PRIVATE posecast_tinygltf)

posecast_target(make_mannequin PROGRAM
  FILES posecast/demo/mannequin/main.cc
  PRIVATE posecast_mannequin)

set(demo_folder ${PROJECT_BINARY_DIR}/share/posecast/demo)
file(MAKE_DIRECTORY ${demo_folder})
file(GLOB demo_files CONFIGURE_DEPENDS posecast/demo/assets/*.json)
foreach(file IN LISTS demo_files)
  configure_file(${file} ${demo_folder}/ COPYONLY)
endforeach()
add_custom_command(OUTPUT ${demo_folder}/mannequin.glb ${demo_folder}/dwarf.glb
  COMMAND make_mannequin ${demo_folder}
  DEPENDS make_mannequin
  COMMENT "Generating the mannequin and the dwarf")
add_custom_target(posecast_demo_files DEPENDS ${demo_folder}/mannequin.glb)
add_dependencies(posecast posecast_demo_files)

# JSON Schemas for editors, from the proto files and their comments.
posecast_target(make_schemas PROGRAM HEADERS common
  FILES posecast/authoring/schemas/main.cc
  PRIVATE posecast_import nlohmann_json::nlohmann_json)

set(schema_folder ${PROJECT_BINARY_DIR}/share/posecast/schemas)
file(MAKE_DIRECTORY ${schema_folder})
file(GLOB protos ${PROJECT_SOURCE_DIR}/proto/posecast/v1/*.proto)
add_custom_command(OUTPUT ${schema_folder}/graph.schema.json
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/proto --include_imports --include_source_info
    --descriptor_set_out=schemas.descriptors posecast/v1/graph.proto posecast/v1/script.proto
  COMMAND make_schemas schemas.descriptors ${schema_folder}
  DEPENDS make_schemas ${protos}
  COMMENT "Generating the JSON Schemas")
add_custom_target(posecast_schemas DEPENDS ${schema_folder}/graph.schema.json)
add_dependencies(posecast posecast_schemas)

if(POSECAST_BUILD_STUDIO)
  find_program(POSECAST_NPM npm REQUIRED)
  set(node_modules ${PROJECT_SOURCE_DIR}/node_modules/.package-lock.json)
  add_custom_command(OUTPUT ${node_modules}
    COMMAND ${POSECAST_NPM} ci --no-audit --no-fund --ignore-scripts --loglevel error
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${PROJECT_SOURCE_DIR}/package-lock.json
    COMMENT "Installing the studio's packages")
  add_custom_target(posecast_node_modules DEPENDS ${node_modules})

  set(page_folder ${PROJECT_BINARY_DIR}/share/posecast/studio)
  file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS posecast/studio/page/*)
  add_custom_command(OUTPUT ${page_folder}/index.html
    COMMAND ${POSECAST_NPM} run --silent build -- --outDir ${page_folder}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS posecast_node_modules ${node_modules} ${page_sources}
    COMMENT "Building the studio's page")
  add_custom_target(posecast_page ALL DEPENDS ${page_folder}/index.html)
endif()
