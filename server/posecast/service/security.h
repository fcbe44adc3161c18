#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "posecast/service/gate.h"
#include "posecast/service/options.h"

namespace posecast {

// A server's certificates and its keys for tokens, kept up with their files.
class Security {
 public:
  // Refuses options that would leave the server open to the network without saying so.
  static absl::StatusOr<std::unique_ptr<Security>> Load(const ServerOptions& options);

  // Null if it takes no tokens.
  Keyring* keys() { return keys_.get(); }
  std::shared_ptr<grpc::ServerCredentials> MakeCredentials(Gate& gate) const;
  // Logs what has changed. One thread at a time may call it.
  void Reload();

  double certificate_expires_at() const { return certificates_ != nullptr ? certificates_->expires_at() : 0; }
  int broken_files() const { return broken_files_; }

 private:
  std::unique_ptr<Keyring> keys_;
  std::unique_ptr<Certificates> certificates_;
  absl::Status keys_status_;
  absl::Status certificates_status_;
  std::atomic<int> broken_files_ = 0;
};

}  // namespace posecast
