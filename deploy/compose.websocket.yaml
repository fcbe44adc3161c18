# Adds WebSocket subscribers to compose.yaml, at wss://localhost:7422/worlds/NAME. They need tokens, as gRPC's do.
# Follow the steps in that file, but start it with:
#
#   docker compose -f compose.yaml -f compose.websocket.yaml up --build
#
# Web pages that are served from loopback may subscribe. To allow others, list their origins in the environment, or in
# a file named .env in this folder:
#
#   POSECAST_WEBSOCKET_ORIGIN=https://play.example.com,https://test.example.com

x-shard: &shard
  environment:
    POSECAST_WEBSOCKET: 0.0.0.0:7422
    POSECAST_WEBSOCKET_ORIGIN: ${POSECAST_WEBSOCKET_ORIGIN:-}

services:
  shard-0: *shard
  shard-1: *shard
  shard-2: *shard

  haproxy:
    ports: ["127.0.0.1:7422:7422"]
    environment:
      POSECAST_WEBSOCKET_BIND: ":7422"
      POSECAST_WEBSOCKET_SHARD_0: shard-0:7422
      POSECAST_WEBSOCKET_SHARD_1: shard-1:7422
      POSECAST_WEBSOCKET_SHARD_2: shard-2:7422
