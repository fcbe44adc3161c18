// Starts the studio: a local web server whose page edits a folder's graphs and rigs.
#pragma once

#include <memory>
#include <string>

#include "posecast/studio/http_server.h"
#include "posecast/studio/options.h"

namespace posecast::studio {

// A running studio. Destroying it stops the server.
struct Studio {
  std::unique_ptr<HttpServer> server;
  std::string link;  // The URL of the page. It includes the token that every call must have.
};

// Starts a studio that listens on the loopback address only.
absl::StatusOr<Studio> Start(Options options);

}  // namespace posecast::studio
