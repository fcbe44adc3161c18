// Checks a server's TLS files, and keeps the last good version of them for its transports.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <absl/status/statusor.h>
#include <openssl/types.h>

#include "posecast/access/tls_files.h"

namespace posecast {

// Holds checked copies of a server's TLS files, in memory only. gRPC can watch files by itself, but it refuses every
// connection while they are broken or half replaced. So it is given the paths of these copies instead.
//
// One thread at a time may use this class, but any thread may call context(), dtls_context() and expires_at().
class Certificates {
 public:
  explicit Certificates(TlsFiles files) : files_(std::move(files)) {}

  // Reads and checks the files, and returns whether they have changed. If they are not valid, the copies are left as
  // they were. This must succeed once before the paths below can be used.
  absl::StatusOr<bool> Reload();

  // Returns the path of a copy that has both the certificate chain and the key, so that the two change together.
  std::string identity_path() const { return identity_.path(); }
  // Returns the path of the copy of the CA certificates that verify clients, or an empty string without mutual TLS.
  std::string client_ca_path() const { return files_.client_ca.empty() ? "" : client_ca_.path(); }
  // Returns the same files as OpenSSL's settings for a server, for a transport that runs TLS itself.
  std::shared_ptr<SSL_CTX> context() const;
  // Returns them as the settings for DTLS.
  std::shared_ptr<SSL_CTX> dtls_context() const;
  // Returns when the server's certificate expires, in seconds since 1970.
  double expires_at() const { return expires_at_; }

 private:
  // A file that exists only in memory, and keeps the same path when its text is replaced.
  class MemoryFile {
   public:
    MemoryFile() = default;
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile();

    // Replaces the text atomically: a reader gets either all of the old text or all of the new.
    absl::Status Replace(const std::string& text);
    const std::string& text() const { return text_; }
    std::string path() const;

   private:
    int descriptor_ = -1;
    std::string text_;
  };

  TlsFiles files_;
  MemoryFile identity_;  // The certificate chain and its private key.
  MemoryFile client_ca_;
  mutable std::mutex mutex_;  // Guards the two contexts.
  std::shared_ptr<SSL_CTX> context_;
  std::shared_ptr<SSL_CTX> dtls_context_;
  std::atomic<double> expires_at_ = 0;
};

// Returns the settings for DTLS of a server that has no TLS files. Its certificate is made on the spot, so no client
// can verify it. Returns null if OpenSSL fails.
std::shared_ptr<SSL_CTX> MakeSelfSignedDtlsContext();

}  // namespace posecast
