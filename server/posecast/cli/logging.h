// Sets up the server's log, which is written with spdlog.
#pragma once

#include <cstdint>
#include <string>

namespace posecast::cli {

enum class LogFormat : uint8_t { kText, kJson };

// Sends the log to standard error. Each message is one line, whatever it holds. `level` is one of spdlog's level names.
void StartLogging(LogFormat format, const std::string& level);

// Logs a message whatever the level is set to, for lines that other programs wait for.
void LogAlways(const std::string& message);
// Lowers gRPC's own messages to the debug level. Its errors are mostly strangers' failed handshakes, and the others
// also reach us as a status.
void QuietGrpc();

}  // namespace posecast::cli
