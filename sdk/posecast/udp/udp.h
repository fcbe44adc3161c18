// Carries a Stream over UDP, with DTLS. Link posecast::udp, and set StreamOptions::upgrade to ConnectUdp.
#pragma once

#include <memory>
#include <string>

#include "posecast/client/link.h"

namespace posecast {

// The Connector for a server's UDP port. `address` is HOST:PORT. The link is always encrypted, but the server's
// certificate is verified only if the credentials turn TLS on.
absl::StatusOr<std::unique_ptr<Link>> ConnectUdp(const std::string& address, const std::string& world,
                                                 const Credentials& credentials);

}  // namespace posecast
