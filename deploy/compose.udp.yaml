# Adds subscribers over UDP to compose.yaml. Follow the steps in that file, but start it with:
#
#   docker compose -f compose.yaml -f compose.udp.yaml up --build
#
# HAProxy does not carry UDP, so each shard has a port of its own. It tells its clients which that is.

x-shard: &shard
  secrets: [server.pem]

x-environment: &environment
  POSECAST_UDP: 0.0.0.0:7423
  # Clients expect the certificate that HAProxy has shown them.
  POSECAST_UDP_IDENTITY: /run/secrets/server.pem

services:
  shard-0:
    <<: *shard
    ports: ["127.0.0.1:7430:7423/udp"]
    environment: {<<: *environment, POSECAST_UDP_ADVERTISE: ":7430"}
  shard-1:
    <<: *shard
    ports: ["127.0.0.1:7431:7423/udp"]
    environment: {<<: *environment, POSECAST_UDP_ADVERTISE: ":7431"}
  shard-2:
    <<: *shard
    ports: ["127.0.0.1:7432:7423/udp"]
    environment: {<<: *environment, POSECAST_UDP_ADVERTISE: ":7432"}
