version: v2
modules:
  - path: proto
    excludes: [proto/grpc] # gRPC's own health service.
lint:
  use: [STANDARD]
breaking:
  use: [FILE]
