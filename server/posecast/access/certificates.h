#pragma once

#include <atomic>
#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

namespace posecast {

struct TlsFiles {
  std::filesystem::path certificate;  // With its chain.
  std::filesystem::path key;
  std::filesystem::path client_ca;  // With this, clients must have certificates that it has signed.
};

// A server's TLS files, as last found to be good. gRPC can watch files, but refuses every connection while they are
// broken or half replaced. So it is given checked copies, which are in memory only.
class Certificates {
 public:
  explicit Certificates(TlsFiles files) : files_(std::move(files)) {}

  // Reads the files, and says whether they have changed. After a failure the copies stay as they were.
  absl::StatusOr<bool> Reload();

  // Has both the key and the chain.
  std::string identity_path() const { return identity_.path(); }
  // Empty without mutual TLS.
  std::string client_ca_path() const { return files_.client_ca.empty() ? "" : client_ca_.path(); }
  // Seconds since 1970. Any thread may ask.
  double expires_at() const { return expires_at_; }

 private:
  class MemoryFile {
   public:
    MemoryFile() = default;
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile();

    // A reader gets all of the old text or all of the new.
    absl::Status Replace(const std::string& text);
    const std::string& text() const { return text_; }
    std::string path() const;

   private:
    int descriptor_ = -1;
    std::string text_;
  };

  TlsFiles files_;
  MemoryFile identity_;
  MemoryFile client_ca_;
  std::atomic<double> expires_at_ = 0;
};

}  // namespace posecast
