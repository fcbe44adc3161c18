# The native library of the Godot addon. `./dev package godot` builds it against the self-contained player. An ordinary
# build has it too, so that it is always compiled and linted.
if(POSECAST_PLAYER_ONLY)
  set(player posecast_player_library)
else()
  set(player posecast_player_c)
endif()
posecast_target(posecast_godot MODULE FILES *.cc PRIVATE glm::glm ${CMAKE_DL_LIBS} $<LINK_ONLY:${player}>)
target_include_directories(posecast_godot PRIVATE ${PROJECT_SOURCE_DIR}/sdk/bindings/c)
set_target_properties(posecast_godot PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON DEFINE_SYMBOL ""
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
if(POSECAST_PLAYER_ONLY)
  target_compile_options(posecast_godot PRIVATE -O2)
  target_link_options(posecast_godot PRIVATE -s LINKER:--no-undefined)
endif()
if(WIN32)
  set_target_properties(posecast_godot PROPERTIES PREFIX "")
  target_link_options(posecast_godot PRIVATE -static LINKER:--no-insert-timestamp)
elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  # The standard library's templates would be exported too, and could then bind to another extension's.
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: posecast_godot_start; local: *; };\n")
  target_link_options(posecast_godot PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
endif()
