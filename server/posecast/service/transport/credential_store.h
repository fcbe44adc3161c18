// Loads a server's TLS certificates and its keys for tokens, and reloads them when their files change.
#pragma once

#include <atomic>
#include <memory>

#include <grpcpp/security/auth_metadata_processor.h>
#include <grpcpp/security/server_credentials.h>

#include "posecast/access/certificates.h"
#include "posecast/access/keyring.h"
#include "posecast/service/options.h"

namespace posecast {

// Owns a server's Certificates and its Keyring, either of which the server may be without.
class CredentialStore {
 public:
  // Reads the files that the options name. Fails if the options would leave the server open to the network without
  // having set `insecure`.
  static absl::StatusOr<std::unique_ptr<CredentialStore>> Load(const ServerOptions& options);

  // Returns the keys that verify tokens, or null if the server takes no tokens.
  Keyring* keys() { return keys_.get(); }
  // Returns the credentials for the gRPC port. `processor` sees each call's metadata, but gRPC runs it only under TLS.
  std::shared_ptr<grpc::ServerCredentials> MakeGrpcCredentials(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& processor) const;
  // Reads the files again, and logs what has changed. Files that cannot be used leave the old credentials in force. One
  // thread at a time may call this.
  void Reload();

  // Any thread may call the rest.

  // Returns OpenSSL's settings for a new WebSocket connection, or null without TLS.
  std::shared_ptr<SSL_CTX> tls_context() const { return certificates_ != nullptr ? certificates_->context() : nullptr; }
  // Returns OpenSSL's settings for a new connection to the UDP port. The server must have such a port.
  std::shared_ptr<SSL_CTX> dtls_context() const;
  // Returns when the certificate expires, in seconds since 1970, or 0 without TLS.
  double certificate_expires_at() const { return certificates_ != nullptr ? certificates_->expires_at() : 0; }
  // Returns how many of the two sets of files, for TLS and for tokens, the last Reload() could not use.
  int broken_count() const { return broken_count_; }

 private:
  std::unique_ptr<Keyring> keys_;
  std::unique_ptr<Certificates> certificates_;
  std::unique_ptr<Certificates> udp_certificates_;  // Null unless the UDP port has a certificate of its own.
  std::shared_ptr<SSL_CTX> self_signed_;            // Null unless the UDP port has no certificate at all.
  // The results of the last reload, which are kept so that each error is logged only once.
  absl::Status keys_status_;
  absl::Status certificates_status_;
  absl::Status udp_certificates_status_;
  std::atomic<int> broken_count_ = 0;
};

}  // namespace posecast
