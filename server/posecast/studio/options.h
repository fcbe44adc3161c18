#pragma once

#include <filesystem>
#include <string>

#include "posecast/client/credentials.h"

namespace posecast::studio {

struct Options {
  std::filesystem::path folder;
  std::filesystem::path share;  // Which has the page and the schemas.
  int port = 0;
  std::string server;       // That the page offers to watch.
  Credentials credentials;  // Their token goes to no other.
};

}  // namespace posecast::studio
