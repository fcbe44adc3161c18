// The keys that a server verifies tokens with.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "posecast/access/token.h"

namespace posecast {

// Verifies tokens against a few keys, so that keys can be rotated while older tokens still work. Any thread may use it.
class Keyring {
 public:
  static constexpr size_t kMaxKeys = 4;  // Reload() fails if it is given more files than this.

  // The keyring accepts no token until Reload() has succeeded.
  explicit Keyring(std::vector<std::filesystem::path> files) : files_(std::move(files)) {}

  // Reads the files, and returns whether the keys have changed. After a failure, the keyring keeps its old keys.
  absl::StatusOr<bool> Reload();
  // Returns the token's grant, or UNAUTHENTICATED. `now` is in seconds since 1970. Checking a signature with a public
  // key takes a tenth of a millisecond or more, so the result is cached until the token expires or the keys change.
  absl::StatusOr<std::shared_ptr<const Grant>> Verify(const std::string& token, double now);

 private:
  const std::vector<std::filesystem::path> files_;
  std::mutex mutex_;  // Guards all that follows. It is not held while a signature is checked.
  std::shared_ptr<const std::vector<TokenKey>> keys_ = std::make_shared<std::vector<TokenKey>>();
  std::unordered_map<std::string, std::shared_ptr<const Grant>> verified_;  // The cache, with tokens as its keys.
};

}  // namespace posecast
