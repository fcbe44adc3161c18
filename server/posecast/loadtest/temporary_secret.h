// A token secret for the server that a load test starts for itself.
#pragma once

#include <memory>
#include <string>

#include "posecast/host/file.h"

namespace posecast::loadtest {

// A random secret for signing tokens. Its file is only in memory, and disappears with the last copy of this object.
class TemporarySecret {
 public:
  static absl::StatusOr<TemporarySecret> Make();

  // Returns a path to the secret that the server's process can open too.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::shared_ptr<File> file_;
};

}  // namespace posecast::loadtest
