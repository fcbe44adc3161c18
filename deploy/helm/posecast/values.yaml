# The image that deploy/Dockerfile builds, or an image that starts from that one and adds your assets.
image: posecast:0.1.0
folder: /usr/local/share/posecast/demo

# How many servers run.
shards: 3
# Worlds are spread by their names over this many of the shards, starting with the first. Changing this sends running
# worlds' calls elsewhere, unless they are pinned: see docs/shards.md.
hashedShards: 3
# Worlds that are not where their names would put them, such as {arena: 2}.
pins: {}

# A Secret with ca.crt, server.crt, server.key, server.pem and token.secret, as deploy/make-credentials writes them.
# The certificate must be for the name `posecast`.
credentials: posecast-credentials
# The entries of that Secret that sign tokens. Name two while you rotate them.
tokenKeys: [token.secret]

# Also serves subscribers over WebSockets, at wss://HOST:7422/worlds/NAME of the proxy's Service.
websocket:
  enabled: false
  # The web pages that may subscribe, besides those on loopback, such as [https://play.example.com].
  origins: []

# Also serves subscribers over UDP. Each shard gets a Service of its own, and tells its clients how to reach that.
udp:
  enabled: false
  serviceType: NodePort # Or LoadBalancer.
  # Shard 0's port. Each further shard has the next.
  firstPort: 30740
  # The name or IPv4 address at which clients reach those Services. {shard} in it stands for the shard's number, as in
  # udp-{shard}.example.com. If this is empty, they use the host at which they have reached the proxy.
  host: ""
  # The Services' annotations, in which {shard} stands for the number too.
  annotations: {}

# More of the server's flags, such as {POSECAST_MAX_CHARACTERS: 50000}.
env: {}
graceSeconds: 20

# A CPU limit would stall ticks, so there is none.
resources:
  requests: {cpu: "2", memory: 1Gi}
  limits: {memory: 4Gi}
storage:
  size: 10Gi
  className: ""

proxy:
  image: haproxy:2.6
  replicas: 2
  connections: 20000
  serviceType: ClusterIP
  resources:
    requests: {cpu: 500m, memory: 256Mi}

# Runs `posecast loadtest` through the proxy, on each install or upgrade.
loadTest:
  enabled: false
  # A Secret whose `token` is a controller's, for the worlds 'loadtest-*'.
  tokenSecret: posecast-loadtest
  deadlineSeconds: 900
  # What carries the subscribers' streams: grpc, websocket or udp.
  transport: grpc
  args: [--worlds=6, --characters=1000, --subscribers=20, --seconds=60, --threshold=frame_age.p99<50ms]
  resources:
    requests: {cpu: "2", memory: 1Gi}

clusterDomain: cluster.local
