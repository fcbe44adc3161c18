// Sets up the server's log, which is written with spdlog.
#pragma once

#include <cstdint>
#include <string>

namespace posecast::cli {

enum class LogFormat : uint8_t { kText, kJson };

// Sends the log to standard error, escaping each message so that it takes one line. `level` is the lowest level to log,
// by its spdlog name.
void StartLogging(LogFormat format, const std::string& level);

// Logs a message regardless of the log level. This is for lines that other programs wait for, such as "listening on".
void LogAlways(const std::string& message);
// Demotes gRPC's own log messages to the debug level. Most of its errors are failed handshakes from unknown clients,
// and the rest are also returned to our code as a status.
void QuietGrpc();

}  // namespace posecast::cli
