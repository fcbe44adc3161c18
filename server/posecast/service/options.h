// The settings of a Server. `posecast serve` fills them in from its flags, which docs/operations.md describes.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "posecast/access/tls_files.h"
#include "posecast/host/limits.h"
#include "posecast/service/address.h"

namespace posecast {

inline constexpr int kDefaultPort = 7420;
inline constexpr int kDefaultHttpPort = 7421;
inline constexpr int kDefaultWebSocketPort = 7422;
inline constexpr int kDefaultUdpPort = 7423;

// How a server listens, whom it lets in, and what it saves. The defaults serve everyone on loopback, and save nothing.
struct ServerOptions {
  // The address for gRPC. Any address but loopback needs either both `tls` and `token_keys`, or `insecure`.
  Address listen{.port = kDefaultPort};
  // The TLS files, and the files of the keys that verify tokens. Both are read again when they change.
  TlsFiles tls;
  std::vector<std::filesystem::path> token_keys;
  bool insecure = false;  // Whether the server may be open to the network without TLS or without tokens.

  std::optional<Address> http;  // The address for metrics and probes. Without one, no HTTP is served.
  ServerLimits limits;
  bool watches_assets = false;  // Whether to reload the assets when their files change.

  std::filesystem::path state_folder;  // If this is set, worlds are saved there, and outlive the process.
  double checkpoint_seconds = 10;      // The time between two checkpoints of a saved world.
  std::filesystem::path log_folder;    // If this is set, each world is recorded there, for replay.

  double drain_seconds = 0;   // How long a stopping server keeps serving after it reports that it is not ready.
  double grace_seconds = 20;  // The time allowed for a whole shutdown, including `drain_seconds`.

  // The server calls this, if it is set, on a world's thread after that world has freed a great deal of memory. It
  // should make the allocator give that memory back to the system.
  std::function<void()> return_freed_memory;

  // The address for WebSocket subscribers, if any are to be served. Beyond loopback it needs what `listen` does.
  std::optional<Address> websocket;
  // The origins of the web pages that may subscribe, such as "https://play.example.com", besides pages on loopback.
  std::vector<std::string> websocket_origins;

  // The address for subscribers over UDP, if any are to be served. Beyond loopback it needs what `listen` does.
  std::optional<Address> udp;
  // Where clients are told to find that port, as HOST:PORT, or as :PORT for the host that they have connected to. The
  // default is :PORT with the port's own number.
  std::string udp_advertise;
  // A PEM file with a certificate and its key, which the UDP port shows instead of those in `tls`.
  std::filesystem::path udp_identity;

  bool logs_queries = false;  // Whether the logs in `log_folder` have each hit query too.
};

}  // namespace posecast
