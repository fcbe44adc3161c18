#include "posecast/loadtest/temporary_secret.h"

#include <sys/mman.h>
#include <unistd.h>

#include <random>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"

namespace posecast::loadtest {

absl::StatusOr<TemporarySecret> TemporarySecret::Make() {
  const int descriptor = memfd_create("token.secret", MFD_CLOEXEC);
  if (descriptor < 0) return absl::ResourceExhaustedError("cannot make a secret for the server's tokens");
  TemporarySecret secret;
  secret.path_ = fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
  secret.file_ = std::make_shared<File>(secret.path_, descriptor);
  std::random_device random;
  for (int word = 0; word < 8; ++word) POSECAST_TRY(secret.file_->Write(fmt::format("{:08x}", random())));
  return secret;
}

}  // namespace posecast::loadtest
