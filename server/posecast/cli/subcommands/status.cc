// `posecast status`: shows a server's worlds and subscribers, once or as a page that refreshes.
#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>

#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/flags.h"
#include "posecast/cli/output.h"
#include "posecast/cli/stop_signals.h"
#include "posecast/client/control.h"
#include "posecast/diagnostics/names.h"
#include "posecast/loadtest/metrics/metrics.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/status.pb.h"

namespace posecast::cli {
namespace {

using loadtest::FormatValue;
using loadtest::Unit;

// Subscribers are fetched for at most this many worlds, since each world needs a separate call.
constexpr size_t kMostWorldsInDetail = 8;
// How many rows each table has while the page refreshes on a terminal.
constexpr size_t kLiveRows = 12;

struct StatusSettings {
  std::string address = "127.0.0.1:7420";
  std::string world;
  bool once = false;
  bool json = false;
  CredentialFlags credentials;
};

// Fetches the status of one world, or of all if `world` is empty. Worlds in trouble come first, and then those with the
// most subscribers.
absl::StatusOr<ServerStatus> FetchStatus(const ControlClient& control, const std::string& world) {
  POSECAST_ASSIGN(ServerStatus status, control.GetStatus(world));
  if (!world.empty()) return status;
  std::ranges::stable_sort(status.worlds, std::greater(), [](const WorldStatus& each) {
    return std::pair(!each.trouble.empty() || each.shed_level > 0 || each.held_seconds >= 1, each.info.subscribers);
  });
  for (WorldStatus& each : std::span(status.worlds).first(std::min(status.worlds.size(), kMostWorldsInDetail))) {
    if (each.info.subscribers == 0) continue;
    // The world may have been deleted since the first call.
    if (const auto detailed = control.GetStatus(each.info.name); detailed.ok() && !detailed->worlds.empty())
      each.subscribers = detailed->worlds.front().subscribers;
  }
  return status;
}

// Returns a few words on how the world is doing, for the end of its row.
std::string StateOf(const WorldStatus& world) {
  if (!world.trouble.empty()) return (world.is_absent ? "" : "not being saved: ") + Printable(world.trouble);
  if (world.is_absent) return "moved away";
  if (world.held_seconds >= 1) return fmt::format("its tick has been held for {:.0f} s", world.held_seconds);
  if (world.shed_level > 0) return fmt::format("shedding, level {}", world.shed_level);
  return world.info.stepped ? "stepped" : "running";
}

// Formats the table of worlds, with at most `most` rows. Rates are averaged over the time from `before` to `now`.
std::string WorldRows(const ServerStatus& before, const ServerStatus& now, size_t most) {
  constexpr std::string_view kColumns = "{:24} {:>9} {:>7} {:>10} {:>11} {:>9} {:>6} {:>10}  {}\n";
  std::string text =
      fmt::format(kColumns, "world", "tick", "ticks/s", "characters", "subscribers", "tick time", "late", "sent", "");
  const double seconds = now.uptime_seconds - before.uptime_seconds;
  for (const WorldStatus& world : std::span(now.worlds).first(std::min(now.worlds.size(), most))) {
    const WorldInfo& info = world.info;
    const auto last = std::ranges::find(before.worlds, info.name, [](const auto& each) { return each.info.name; });
    const bool has_rates = last != before.worlds.end() && last->info.tick <= info.tick && last->bytes <= world.bytes;
    const WorldStatus& from = has_rates ? *last : world;
    const auto ticks = static_cast<double>(info.tick - from.info.tick);
    const auto per_tick = [&](double amount) { return ticks > 0 ? std::optional(amount / ticks) : std::nullopt; };
    text += fmt::format(
        kColumns, Printable(info.name), info.tick, FormatValue(ticks / seconds, Unit::kCount), info.characters,
        info.subscribers, FormatValue(per_tick(info.busy_seconds - from.info.busy_seconds), Unit::kSeconds),
        info.late_ticks, FormatValue(static_cast<double>(world.bytes - from.bytes) / seconds, Unit::kBytesASecond),
        StateOf(world));
  }
  return now.worlds.size() > most ? text + fmt::format("and {} more\n", now.worlds.size() - most) : text;
}

// Returns the table of at most `most` subscribers, starting with those that are furthest behind.
std::string SubscriberRows(const ServerStatus& status, size_t most) {
  std::vector<std::pair<const WorldStatus*, const SubscriberStatus*>> rows;
  size_t all = 0;
  for (const WorldStatus& world : status.worlds) {
    all += world.info.subscribers;
    for (const SubscriberStatus& subscriber : world.subscribers) rows.emplace_back(&world, &subscriber);
  }
  if (rows.empty()) return "";
  std::ranges::sort(rows, {}, [](const auto& row) {
    return std::tuple(-row.second->behind_seconds, row.first->info.name, row.second->name);
  });
  rows.resize(std::min(rows.size(), most));

  constexpr std::string_view kColumns = "{:24} {:24} {:>7} {:>9} {:>10} {:>9} {:>9}  {}\n";
  std::string text =
      '\n' + fmt::format(kColumns, "subscriber", "world", "sees", "behind", "round trip", "frames", "sent", "");
  for (const auto& [world, each] : rows) {
    text += fmt::format(kColumns, each->name.empty() ? "-" : Quoted(each->name), Printable(world->info.name),
                        each->characters, FormatValue(each->behind_seconds, Unit::kSeconds),
                        FormatValue(each->round_trip_seconds, Unit::kSeconds), each->frames,
                        FormatValue(static_cast<double>(each->bytes), Unit::kBytes),
                        each->penalty > 0 ? fmt::format("slow: {} tiers coarser", each->penalty) : "");
  }
  return all > rows.size() ? text + fmt::format("and {} more\n", all - rows.size()) : text;
}

// Formats the whole page: a line about the server, and the tables of worlds and subscribers, each of at most
// `most_rows` rows. `before` is the previous status, from which rates are computed.
std::string StatusPage(const ServerStatus& before, const ServerStatus& now, size_t most_rows) {
  const auto uptime = static_cast<int64_t>(now.uptime_seconds);
  const double cores = (now.cpu_seconds - before.cpu_seconds) / (now.uptime_seconds - before.uptime_seconds);
  return fmt::format("Posecast {}, up {}:{:02}:{:02}, using {:.2f} of {} cores and {}\n\n", Printable(now.version),
                     uptime / 3600, uptime / 60 % 60, uptime % 60, cores, now.cores,
                     FormatValue(static_cast<double>(now.memory_bytes), Unit::kBytes)) +
         (now.worlds.empty() ? "It has no worlds.\n"
                             : WorldRows(before, now, most_rows) + SubscriberRows(now, most_rows));
}

absl::Status PrintStatusJson(const ServerStatus& status) {
  v1::ServerStatus message;
  wire::Write(status, message);
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = options.preserve_proto_field_names = true;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(message, &json, options).ok())
    return absl::DataLossError("the server's status cannot be written as JSON");
  fmt::print("{}", json);
  return absl::OkStatus();
}

// Runs the subcommand. On a terminal it redraws the page every second until Ctrl-C. Otherwise, or with --once or
// --json, it prints once.
absl::Status ShowStatus(const StatusSettings& settings) {
  constexpr std::string_view kClearScreen = "\x1b[H\x1b[J";
  const bool is_live = !settings.once && !settings.json && isatty(STDOUT_FILENO) != 0;
  const StopSignals stop;
  POSECAST_ASSIGN(const Credentials credentials, settings.credentials.Read());
  const ControlClient control(settings.address, {credentials});
  POSECAST_ASSIGN(ServerStatus before, FetchStatus(control, settings.world));
  if (settings.json) return PrintStatusJson(before);

  for (std::chrono::milliseconds pause(500); !stop.Wait(pause); pause = std::chrono::seconds(1)) {
    const absl::StatusOr<ServerStatus> now = FetchStatus(control, settings.world);
    if (!now.ok() && !(is_live && absl::IsUnavailable(now.status()))) return now.status();
    const bool has_restarted = now.ok() && now->id != before.id;
    const std::string page =
        now.ok() ? StatusPage(has_restarted ? ServerStatus() : before, *now, is_live ? kLiveRows : SIZE_MAX)
                 : Printable(std::string(now.status().message())) + '\n';
    fmt::print("{}{}", is_live ? kClearScreen : "", page);
    std::fflush(stdout);
    if (!is_live) break;
    if (now.ok()) before = *now;
  }
  return absl::OkStatus();
}

}  // namespace

void AddStatusCommand(CLI::App& app, int& status) {
  const auto in = std::make_shared<StatusSettings>();
  CLI::App& command = *app.add_subcommand("status", "Show a server's worlds and subscribers, live on a terminal");
  command.add_option("address", in->address)->capture_default_str();
  command.add_option("--world", in->world, "Show only this world; a proxy routes the request by this name");
  command.add_flag("--once", in->once, "Print the full status once, which is the default without a terminal");
  command.add_flag("--json", in->json, "Print the full status once, as JSON");
  in->credentials.AddTo(command);
  command.callback([in, &status] { status = PrintFailure(ShowStatus(*in)); });
}

}  // namespace posecast::cli
