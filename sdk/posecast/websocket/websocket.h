// Carries a Stream over a WebSocket. Link posecast::websocket, and set StreamOptions::transport to ConnectWebSocket.
#pragma once

#include <memory>
#include <string>

#include "posecast/client/link.h"

namespace posecast {

// The Connector for a server's WebSocket port. `address` is HOST:PORT, and the credentials say whether to use TLS.
absl::StatusOr<std::unique_ptr<Link>> ConnectWebSocket(const std::string& address, const std::string& world,
                                                       const Credentials& credentials);

}  // namespace posecast
