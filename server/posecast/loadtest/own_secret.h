#pragma once

#include <memory>
#include <string>

#include "posecast/host/file.h"

namespace posecast::loadtest {

// A random secret for the tokens of a test's own server. Its file is only in memory, and goes when this does.
class OwnSecret {
 public:
  static absl::StatusOr<OwnSecret> Make();

  // The server can open this too.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::shared_ptr<File> file_;
};

}  // namespace posecast::loadtest
