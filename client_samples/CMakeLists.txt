posecast_target(game_server PROGRAM FILES game_server.cc PRIVATE posecast::client)
posecast_target(console_client PROGRAM FILES console_client.cc PRIVATE posecast::client)
posecast_target(graph_builder PROGRAM FILES graph_builder.cc PRIVATE posecast::client)
posecast_target(duel PROGRAM FILES duel.cc PRIVATE posecast::client)
posecast_target(in_process PROGRAM FILES in_process.cc PRIVATE posecast::world)
posecast_target(predicting_client PROGRAM FILES predicting_client.cc PRIVATE posecast::client posecast::prediction)

# The three duels play these files, beside a copy of the demo's model.
set(duel_folder ${PROJECT_BINARY_DIR}/samples/duel_assets)
file(MAKE_DIRECTORY ${duel_folder})
foreach(file duelist.rig.json duelist.graph.json)
  configure_file(duel_assets/${file} ${duel_folder}/ COPYONLY)
endforeach()
add_custom_target(duel_assets ALL
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${PROJECT_BINARY_DIR}/share/posecast/demo/mannequin.glb ${duel_folder})
add_dependencies(duel_assets posecast_demo_files)
add_dependencies(duel duel_assets)

if(POSECAST_BUILD_BINDINGS)
  add_executable(c_client c/client.c)
  target_link_libraries(c_client PRIVATE posecast::client_c)
  set_target_properties(c_client PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
endif()

if(POSECAST_BUILD_VIEWER)
  posecast_target(viewer PROGRAM FILES viewer/*.cc PRIVATE posecast::udp posecast::websocket CLI11::CLI11 PkgConfig::viewer ${CMAKE_DL_LIBS})
  target_compile_definitions(viewer PRIVATE GLFW_INCLUDE_NONE)
endif()
