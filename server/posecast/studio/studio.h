#pragma once

#include <memory>
#include <string>

#include "posecast/studio/http_server.h"
#include "posecast/studio/options.h"

namespace posecast::studio {

struct Studio {
  std::unique_ptr<HttpServer> server;
  std::string link;  // To its page, with the token that nothing is answered without.
};

// On loopback.
absl::StatusOr<Studio> Start(Options options);

}  // namespace posecast::studio
