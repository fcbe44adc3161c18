#include "posecast/base/files.h"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace posecast {
namespace {

// Flushes `file` and syncs it to the disk. Returns false on failure.
bool FlushToDisk(std::FILE* file) {
#ifdef _WIN32
  return std::fflush(file) == 0 && _commit(_fileno(file)) == 0;
#else
  return std::fflush(file) == 0 && fsync(fileno(file)) == 0;
#endif
}

}  // namespace

absl::Status WriteAtomically(const std::filesystem::path& file, std::string_view bytes) {
  const std::string temporary = file.string() + '.' + std::to_string(std::random_device()());
  std::error_code error;
  std::FILE* out = std::fopen(temporary.c_str(), "wbx");
  if (out == nullptr || std::fwrite(bytes.data(), 1, bytes.size(), out) != bytes.size() || !FlushToDisk(out))
    error.assign(errno, std::generic_category());
  if (out != nullptr && std::fclose(out) != 0 && !error) error.assign(errno, std::generic_category());
  if (!error) std::filesystem::rename(temporary, file, error);
  if (!error) return absl::OkStatus();
  std::remove(temporary.c_str());
  return absl::FailedPreconditionError("cannot write " + file.string() + ": " + error.message());
}

absl::StatusOr<std::string> ReadWhole(const std::filesystem::path& file) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return absl::NotFoundError("cannot read " + file.string() + ": " + error.message());
  std::string bytes(size, '\0');
  if (std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) return bytes;
  return absl::FailedPreconditionError("cannot read " + file.string());
}

}  // namespace posecast
