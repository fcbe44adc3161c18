posecast_target(game_server PROGRAM FILES game_server.cc PRIVATE posecast_client)
posecast_target(console_client PROGRAM FILES console_client.cc PRIVATE posecast_client)
posecast_target(graph_builder PROGRAM FILES graph_builder.cc PRIVATE posecast_client)

if(POSECAST_BUILD_VIEWER)
  posecast_target(viewer PROGRAM FILES viewer/*.cc PRIVATE posecast_client CLI11::CLI11 PkgConfig::viewer ${CMAKE_DL_LIBS})
  target_compile_definitions(viewer PRIVATE GLFW_INCLUDE_NONE)
endif()
