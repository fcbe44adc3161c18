#include "posecast/c/internal/calls.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <span>

#include "posecast/base/per_thread.h"

namespace posecast::c {
namespace {

// A struct that claims to be larger than this has most likely never had its size set.
constexpr uint32_t kLargestStruct = 1024;
constexpr size_t kLongestArray = 10'000'000;
constexpr double kLongestWait = 86'400;  // One day, in seconds.

// Returns the message of this thread's last failure.
std::string& LastMessage() {
  static const PerThread<std::string> messages;
  return messages.Get();
}

// Runs `body` unless a `required` pointer is null, and converts any exception to a status.
absl::Status RunGuarded(std::initializer_list<NonNull> required, absl::FunctionRef<absl::Status()> body) try {
  if (std::ranges::any_of(required, &NonNull::is_null))
    return absl::InvalidArgumentError("a handle or an argument is null");
  return body();
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("out of memory");
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

}  // namespace

const char* LastError() { return LastMessage().c_str(); }

posecast_code Call(std::initializer_list<NonNull> required, absl::FunctionRef<absl::Status()> body) {
  const absl::Status status = RunGuarded(required, body);
  if (!status.ok()) LastMessage() = std::string(status.message());
  return static_cast<posecast_code>(status.code());
}

absl::Status CheckSeconds(double seconds) {
  if (seconds >= 0 && seconds <= kLongestWait) return absl::OkStatus();
  return absl::InvalidArgumentError("a time must be from 0 to 86,400 seconds");
}

absl::Status CheckArray(const void* first, size_t count, const std::string& what) {
  if (count > kLongestArray) return absl::InvalidArgumentError("a call takes at most 10 million " + what);
  if (count > 0 && first == nullptr) return absl::InvalidArgumentError("the " + what + " are null");
  return absl::OkStatus();
}

absl::Status CopySized(const void* from, void* to, size_t own_size) {
  uint32_t size = 0;
  std::memcpy(&size, from, sizeof size);
  if (size < 2 * sizeof size || size > kLargestStruct || size % alignof(void*) != 0)
    return absl::InvalidArgumentError("a struct's 'size' must be set to its sizeof");
  const std::span bytes(static_cast<const char*>(from), size);
  const size_t known = std::min(bytes.size(), own_size);
  if (std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; }))
    return absl::InvalidArgumentError("a struct sets a field that is later than this library");
  std::memcpy(to, from, known);
  return absl::OkStatus();
}

}  // namespace posecast::c
