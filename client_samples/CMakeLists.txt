posecast_target(game_server PROGRAM FILES game_server.cc PRIVATE posecast_client)
posecast_target(console_client PROGRAM FILES console_client.cc PRIVATE posecast_client)
posecast_target(graph_builder PROGRAM FILES graph_builder.cc PRIVATE posecast_client)
