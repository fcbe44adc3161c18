# Three shards behind HAProxy, watched by Prometheus and Grafana. In this folder:
#
#   ./make-credentials credentials && chmod 644 credentials/{ca.crt,server.*,token.secret}
#   docker compose up --build
#
# The containers' users are not you, so they must be able to read those files. The folder itself stays yours alone.
#
# To renew the certificate, run `./make-credentials credentials` again: HAProxy and the shards take it up by themselves.
# Copy a certificate from elsewhere into the files with `cp`, since a container does not see a file that `mv` replaced.
#
# This file serves only gRPC. compose.websocket.yaml adds WebSockets, and compose.udp.yaml adds UDP.
name: posecast

x-shard: &shard
  image: posecast
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 25s
  secrets: [server.crt, server.key, token.secret]
  environment:
    POSECAST_TLS_CERT: /run/secrets/server.crt
    POSECAST_TLS_KEY: /run/secrets/server.key
    POSECAST_TOKEN_KEY: /run/secrets/token.secret

services:
  shard-0:
    <<: *shard
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    volumes: ["state-0:/var/lib/posecast"]
  shard-1:
    <<: *shard
    depends_on: [shard-0]
    volumes: ["state-1:/var/lib/posecast"]
  shard-2:
    <<: *shard
    depends_on: [shard-0]
    volumes: ["state-2:/var/lib/posecast"]

  haproxy:
    image: haproxy:2.6
    restart: unless-stopped
    ports: ["127.0.0.1:7420:7420"]
    secrets: [ca.crt, server.pem]
    volumes: ["./haproxy:/usr/local/etc/haproxy:ro"]
    # HAProxy sizes its tables by the limit on open files.
    ulimits: {nofile: 65536}
    environment:
      POSECAST_BIND: ":7420"
      POSECAST_CREDENTIALS: /run/secrets
      POSECAST_PINS: /usr/local/etc/haproxy/pins.map
      POSECAST_SHARD_0: shard-0:7420
      POSECAST_SHARD_1: shard-1:7420
      POSECAST_SHARD_2: shard-2:7420

  prometheus:
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:11.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/posecast.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/posecast.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/posecast.json:ro

secrets:
  ca.crt: {file: credentials/ca.crt}
  server.crt: {file: credentials/server.crt}
  server.key: {file: credentials/server.key}
  server.pem: {file: credentials/server.pem}
  token.secret: {file: credentials/token.secret}

volumes:
  state-0:
  state-1:
  state-2:
  prometheus:
