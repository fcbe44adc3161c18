posecast_target(game_server PROGRAM FILES game_server.cc PRIVATE posecast_client)
posecast_target(console_client PROGRAM FILES console_client.cc PRIVATE posecast_client)
