posecast_target(posecast_c_common STATIC HEADERS common
  FILES posecast/c/internal/*.cc
  PUBLIC posecast_wire
  PRIVATE posecast_json)
set_target_properties(posecast_c_common PROPERTIES POSECAST_SHARES_MESSAGES ON)

posecast_target(posecast_c_viewer STATIC HEADERS common
  FILES posecast/c/viewer/*.cc
  PUBLIC posecast_c_common posecast_playback)
set_target_properties(posecast_c_viewer PROPERTIES POSECAST_SHARES_MESSAGES ON)

# A game server's calls are apart from the rest, so that the player has none of them.
posecast_target(posecast_c_authority STATIC HEADERS common
  FILES posecast/c/authority/*.cc
  PUBLIC posecast_c_common
  PRIVATE posecast_json)
set_target_properties(posecast_c_authority PROPERTIES POSECAST_SHARES_MESSAGES ON)

# posecast_c_library(NAME libraries...) makes the C library whose sources are in the folder NAME.
function(posecast_c_library name)
  set(target posecast_${name}_c)
  if(posecast_is_self_contained)
    # cmake/player/library.cmake links this into the library that ships.
    posecast_target(${target} STATIC HEADERS common FILES ${name}/*.cc PRIVATE posecast_c_common ${ARGN})
    return()
  endif()
  posecast_target(${target} SHARED HEADERS common FILES ${name}/*.cc PRIVATE posecast_c_common ${ARGN})
  add_library(posecast::${name}_c ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    POSECAST_SHARES_MESSAGES ON WINDOWS_EXPORT_ALL_SYMBOLS ON INSTALL_RPATH $ORIGIN)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    # Threads of gRPC and oneTBB outlive their handles, so the code must stay when a host unloads it.
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
  endif()
endfunction()

# An ordinary build of these uses the system's libraries, and is for the tests and the modules. Those that ship with a
# game are self-contained, and come from `./dev package`.
if(posecast_builds_client)
  posecast_c_library(client posecast_client posecast_c_authority posecast_c_viewer posecast_prediction)
endif()
posecast_c_library(player posecast_c_viewer posecast_prediction)
set_target_properties(posecast_player_c PROPERTIES OUTPUT_NAME posecast_player)
if(POSECAST_BUILD_WORLD)
  posecast_c_library(world posecast_c_authority posecast::world posecast::stream posecast_queries)
endif()
