# `cmake --install`, and CPack. Each part is exported apart, so that a user of one needs only that one's libraries.
# Folders of the checkout are installed by kind of file, so that a key which was left in one is never packaged.
include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/posecast)

# Installs those headers, and all of ours that they include.
function(posecast_install_headers)
  set(waiting ${ARGN})
  set(done)
  while(waiting)
    list(POP_FRONT waiting header)
    if(header IN_LIST done)
      continue()
    endif()
    list(APPEND done ${header})
    file(GLOB file ${PROJECT_SOURCE_DIR}/sdk/${header} ${PROJECT_SOURCE_DIR}/server/${header}
      ${PROJECT_SOURCE_DIR}/sdk/bindings/c/${header})
    if(NOT file)
      message(FATAL_ERROR "A public header includes ${header}, which is generated or missing")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
    file(STRINGS ${file} included REGEX "^#include \"")
    list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND waiting ${included})
  endwhile()
endfunction()

# posecast_install_part(NAME [MAIN target] TARGETS ... HEADERS ...): the main one becomes posecast::NAME.
function(posecast_install_part part)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MAIN" "TARGETS;HEADERS")
  list(TRANSFORM arg_TARGETS PREPEND posecast_)
  list(TRANSFORM arg_HEADERS REPLACE ".+" "posecast/\\0.h")
  if(arg_MAIN)
    set_target_properties(${arg_MAIN} PROPERTIES EXPORT_NAME ${part})
  endif()
  install(TARGETS ${arg_MAIN} ${arg_TARGETS} EXPORT ${part} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${part} NAMESPACE posecast:: FILE posecast-${part}.cmake DESTINATION ${config_folder})
  posecast_install_headers(${arg_HEADERS})
endfunction()

posecast_install_part(playback MAIN posecast_playback
  TARGETS base highway pose skeleton messages static_messages wire builder
  HEADERS builder/graph builder/nodes player/player playback/playback playback/clip_cache pose/batch skeleton/skeleton_mapper)
posecast_install_part(client MAIN posecast_client
  TARGETS services
  HEADERS client/control client/remote_relay client/stream client/tick_stream)
if(POSECAST_BUILD_WORLD)
  posecast_install_part(world MAIN posecast_whole_world
    TARGETS diagnostics json storage tinygltf rig import graph folder world ragdoll
    HEADERS folder/graph_folder ragdoll/physics world/replay world/world)
  posecast_install_part(stream MAIN posecast_stream HEADERS stream/broadcast stream/relay)
  posecast_install_part(prediction MAIN posecast_prediction HEADERS prediction/prediction)
endif()
if(POSECAST_BUILD_SERVER)
  posecast_install_part(tls MAIN posecast_tls)
  posecast_install_part(udp MAIN posecast_udp HEADERS udp/udp)
  posecast_install_part(websocket MAIN posecast_websocket HEADERS websocket/websocket)
  posecast_install_part(server MAIN posecast_service
    TARGETS queries host access health
    HEADERS service/server)
endif()

if(POSECAST_BUILD_BINDINGS)
  install(TARGETS posecast_shared_messages)
  posecast_install_part(client_c MAIN posecast_client_c HEADERS c/client)
  if(POSECAST_BUILD_WORLD)
    posecast_install_part(world_c MAIN posecast_world_c HEADERS c/world)
  endif()
  install(DIRECTORY sdk/bindings/csharp DESTINATION ${CMAKE_INSTALL_DATADIR}/posecast
    FILES_MATCHING REGEX "\\.cs(proj)?$")
endif()
if(TARGET posecast_lua)
  install(TARGETS posecast_lua DESTINATION ${CMAKE_INSTALL_LIBDIR}/lua/5.4/posecast)
  install(DIRECTORY sdk/bindings/lua/posecast DESTINATION ${CMAKE_INSTALL_DATADIR}/lua/5.4 FILES_MATCHING PATTERN *.lua)
endif()

install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC FILES_MATCHING REGEX "\\.(md|jpg|png|svg)$")
install(DIRECTORY proto/posecast DESTINATION ${CMAKE_INSTALL_DATADIR}/posecast/proto FILES_MATCHING PATTERN *.proto)
if(POSECAST_BUILD_TOOLS)
  # It finds its demo and its schemas from where it is itself.
  install(TARGETS posecast DESTINATION bin)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/posecast DESTINATION share)
endif()

configure_package_config_file(cmake/posecast-config.cmake.in posecast-config.cmake INSTALL_DESTINATION ${config_folder})
write_basic_package_version_file(posecast-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/libraries.cmake ${PROJECT_BINARY_DIR}/posecast-config.cmake
  ${PROJECT_BINARY_DIR}/posecast-config-version.cmake DESTINATION ${config_folder})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT Posecast)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "An animation server for multiplayer games, and its SDK")
set(CPACK_PACKAGE_DESCRIPTION "It runs characters' animation graphs, and streams poses, root motion and events.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# To build against the C++ libraries.
file(READ deploy/debian-packages.txt packages)
string(REGEX REPLACE ".*\\[build\\]([^[]*).*" "\\1" packages "${packages}")
string(REGEX MATCHALL "[^\n]+-(dev|config|grpc)" packages "${packages}")
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
include(CPack)
