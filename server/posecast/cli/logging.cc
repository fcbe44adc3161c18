#include "posecast/cli/logging.h"

#include <fmt/chrono.h>
#include <grpc/support/log.h>
#include <grpcpp/version_info.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "posecast/cli/output.h"
#include "posecast/diagnostics/names.h"

namespace posecast::cli {
namespace {

// Formats a message as one line of text or JSON, with its time in UTC and its level.
class LineFormatter final : public spdlog::formatter {
 public:
  explicit LineFormatter(LogFormat format) : format_(format) {}

  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
    const auto milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(entry.time.time_since_epoch());
    const std::string time = fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(spdlog::log_clock::to_time_t(entry.time)),
                                         milliseconds.count() % 1000);
    const auto level = spdlog::level::to_string_view(entry.level);
    const std::string_view message(entry.payload.data(), entry.payload.size());
    const std::string line =
        format_ == LogFormat::kJson
            ? fmt::format(R"({{"time": "{}", "level": "{}", "message": {}}})", time, level, JsonString(message))
            : fmt::format("{} {:7} {}", time, level, Printable(message));
    out.append(line.data(), line.data() + line.size());
    out.push_back('\n');
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<LineFormatter>(format_); }

 private:
  LogFormat format_;
};

}  // namespace

void StartLogging(LogFormat format, const std::string& level) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("posecast"));
  spdlog::set_formatter(std::make_unique<LineFormatter>(format));
  spdlog::set_level(spdlog::level::from_str(level));
}

void LogAlways(const std::string& message) {
  const std::shared_ptr<spdlog::logger> logger = spdlog::default_logger()->clone("always");
  logger->set_level(spdlog::level::info);
  logger->info("{}", message);
}

void QuietGrpc() {
// From 1.65 on, gRPC logs through Abseil, and has no such hook.
#if GRPC_CPP_VERSION_MINOR < 65
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", entry->message); });
#else
  setenv("GRPC_VERBOSITY", "ERROR", /*overwrite=*/0);
#endif
}

}  // namespace posecast::cli
