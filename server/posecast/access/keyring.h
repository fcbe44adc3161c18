#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "posecast/access/token.h"

namespace posecast {

// The keys whose tokens a server takes. Any thread may use it.
class Keyring {
 public:
  static constexpr size_t kMaxKeys = 4;

  explicit Keyring(std::vector<std::filesystem::path> files) : files_(std::move(files)) {}

  // Reads the files, and says whether they have changed. After a failure it keeps the keys that it had.
  absl::StatusOr<bool> Reload();
  // A public key takes a tenth of a millisecond or more, so a token is verified only the first time.
  absl::StatusOr<std::shared_ptr<const Grant>> Verify(const std::string& token, double now);

 private:
  const std::vector<std::filesystem::path> files_;
  std::mutex mutex_;
  std::shared_ptr<const std::vector<TokenKey>> keys_ = std::make_shared<std::vector<TokenKey>>();
  std::unordered_map<std::string, std::shared_ptr<const Grant>> verified_;
};

}  // namespace posecast
