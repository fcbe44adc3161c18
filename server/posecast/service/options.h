#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "posecast/access/certificates.h"
#include "posecast/host/limits.h"
#include "posecast/service/address.h"

namespace posecast {

inline constexpr int kDefaultPort = 7420;
inline constexpr int kDefaultHttpPort = 7421;

struct ServerOptions {
  // Anywhere but on loopback, it takes TLS and keys for tokens, or `insecure`.
  Address listen{.port = kDefaultPort};
  TlsFiles tls;
  std::vector<std::filesystem::path> token_keys;  // These and the TLS files are read again when they change.
  bool insecure = false;

  std::optional<Address> http;  // For metrics and probes.
  ServerLimits limits;
  bool watches_assets = false;  // And reloads them when their files change.

  std::filesystem::path state_folder;  // With this, worlds outlive the process.
  double checkpoint_seconds = 10;
  std::filesystem::path log_folder;  // With this, each world is recorded for replay.

  double drain_seconds = 0;   // That it goes on serving after it has stopped being ready.
  double grace_seconds = 20;  // That it has to end in, those included.

  // Is called on a world's thread after that has freed a great deal. Without it, an allocator may keep that memory.
  std::function<void()> return_freed_memory;
};

}  // namespace posecast
