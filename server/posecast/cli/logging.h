#pragma once

#include <cstdint>
#include <string>

namespace posecast::cli {

enum class LogFormat : uint8_t { kText, kJson };

// To standard error, gRPC's own messages too. Each is one line, whatever it holds. `level` is one of spdlog's names.
void StartLogging(LogFormat format, const std::string& level);

// At any level.
void LogAlways(const std::string& message);
// Has gRPC log at the level of debugging. Its errors are mostly strangers' failed handshakes, and a status tells the
// rest.
void QuietGrpc();

}  // namespace posecast::cli
