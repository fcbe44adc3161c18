// The settings that `posecast studio` is started with.
#pragma once

#include <filesystem>
#include <string>

#include "posecast/client/credentials.h"

namespace posecast::studio {

struct Options {
  std::filesystem::path folder;  // The folder of graphs and rigs to edit.
  std::filesystem::path share;   // The installed share/posecast folder, which holds the page and the schemas.
  int port = 0;                  // The port to listen on. 0 takes any port that is free.
  std::string server;            // The address of the server that the page offers to watch.
  Credentials credentials;       // The credentials for watching. Their token is only ever sent to `server`.
};

}  // namespace posecast::studio
