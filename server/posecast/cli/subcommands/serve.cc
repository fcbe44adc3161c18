// `posecast serve`: the server's flags, and its start and shutdown.
#include <csignal>
#include <cstdlib>
#include <future>

#include <spdlog/spdlog.h>

#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/flags.h"
#include "posecast/cli/logging.h"
#include "posecast/cli/open_files.h"
#include "posecast/cli/output.h"
#include "posecast/cli/stop_signals.h"
#include "posecast/diagnostics/names.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/pose/batch.h"
#include "posecast/service/server.h"

#ifdef POSECAST_USE_MIMALLOC
#include <mimalloc.h>
#endif

namespace posecast::cli {
namespace {

// The flags of `posecast serve`. Most are parsed straight into `options`, and OptionsOf converts the others.
struct ServeSettings {
  std::string file;  // The JSON file of settings that --config names.
  std::string folder;
  std::string listen;       // The gRPC address, as HOST:PORT.
  std::optional<int> port;  // Overrides the port in `listen`.
  std::string http;         // The address for metrics and probes, or empty.
  std::string websocket;    // The address for WebSocket subscribers, or empty.
  std::string udp;          // The address for subscribers over UDP, or empty.
  std::vector<std::string> token_keys;
  double request_mib = static_cast<double>(ServerLimits().request_bytes >> 20);
  double download_mib = ServerLimits().viewer_download_bytes_a_second / (1 << 20);
  std::string log_format = "text";
  std::string log_level = "info";
  ServerOptions options;
};

// Builds the server's options from the flags, parsing the addresses and converting MiB to bytes.
absl::StatusOr<ServerOptions> OptionsOf(const ServeSettings& settings) {
  ServerOptions options = settings.options;
  if (!settings.listen.empty()) {
    POSECAST_ASSIGN(options.listen, Address::Parse(settings.listen, kDefaultPort));
  }
  options.listen.port = settings.port.value_or(options.listen.port);
  if (!settings.http.empty()) {
    POSECAST_ASSIGN(options.http, Address::Parse(settings.http, kDefaultHttpPort));
  }
  if (!settings.websocket.empty()) {
    POSECAST_ASSIGN(options.websocket, Address::Parse(settings.websocket, kDefaultWebSocketPort));
  }
  if (!settings.udp.empty()) {
    POSECAST_ASSIGN(options.udp, Address::Parse(settings.udp, kDefaultUdpPort));
  }
  options.token_keys.assign(settings.token_keys.begin(), settings.token_keys.end());
  options.limits.request_bytes = static_cast<size_t>(settings.request_mib * (1 << 20));
  options.limits.viewer_download_bytes_a_second = settings.download_mib * (1 << 20);
#ifdef POSECAST_USE_MIMALLOC
  options.return_freed_memory = [] { mi_collect(/*force=*/true); };
#endif
  return options;
}

// Logs what is served and where, with a warning if strangers can reach the server without tokens or TLS.
void LogStart(const graph::Catalog& catalog, const ServerOptions& options, const Server& server) {
  spdlog::info("graphs: {}", Joined(catalog.List(), [](const GraphInfo& graph) { return Quoted(graph.name); }));
  if (!catalog.ListRigs().empty()) spdlog::info("rigs: {}", Joined(catalog.ListRigs(), Quoted));
  spdlog::info("kernels: {}", InstructionSet());
  const bool is_reachable = !options.listen.is_loopback() || !options.websocket.value_or(Address()).is_loopback() ||
                            !options.udp.value_or(Address()).is_loopback();
  if (is_reachable && options.token_keys.empty())
    spdlog::warn("anyone who can reach this server may do anything to it");
  if (is_reachable && options.tls.key.empty()) spdlog::warn("its traffic is not encrypted");
  if (options.http) spdlog::info("metrics and probes on http://{}", server.http_address());
  if (options.websocket)
    LogAlways(fmt::format("WebSockets on {}://{}", options.tls.key.empty() ? "ws" : "wss", server.websocket_address()));
  if (options.udp) LogAlways("UDP on " + server.udp_address());
  if (options.udp && options.udp->is_loopback() && !options.listen.is_loopback() && options.udp_advertise.empty())
    spdlog::warn("other machines cannot reach that UDP port; to serve them, give --udp 0.0.0.0:PORT");
  LogAlways("listening on " + server.address());
}

// Shuts the server down, and returns the exit status. If shutdown takes longer than `seconds`, the process exits
// immediately. No state is lost, since the journals already record everything that the server has done.
int StopWithin(double seconds, std::unique_ptr<Server> server) {
  spdlog::info("shutting down");
  std::future<int> stopped = std::async(std::launch::async, [&server] {
    const absl::Status saved = server->Stop();
    if (!saved.ok()) spdlog::error("{}", std::string(saved.message()));
    server.reset();
    return saved.ok() ? 0 : 1;
  });
  if (stopped.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready) return stopped.get();
  spdlog::error("the grace time of {:g} s is over", seconds);
  std::_Exit(1);
}

// Loads the assets, and runs the server until SIGINT or SIGTERM. Returns the exit status.
int Serve(const ServeSettings& settings) {
  const bool is_json = settings.log_format == "json";
  StartLogging(is_json ? LogFormat::kJson : LogFormat::kText, settings.log_level);
  const auto fail = [&](const absl::Status& why) {
    if (is_json) spdlog::error("{}", std::string(why.message()));
    return is_json ? 1 : PrintFailure(why);
  };
  const absl::StatusOr<ServerOptions> options = OptionsOf(settings);
  if (!options.ok()) return fail(options.status());

  // While the assets load there is nothing to save, so SIGTERM ends the process at once. Without a handler, the first
  // process of a container would ignore it.
  std::signal(SIGTERM, [](int) { std::_Exit(0); });
  Diagnostics diagnostics =
      MakeProgressDiagnostics(Diagnostics::Advice::kLeftOut, [](const std::string& line) { spdlog::info("{}", line); });
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(settings.folder, diagnostics);
  if (!is_json) PrintDiagnostics(diagnostics);
  for (const std::string& line : diagnostics.lines()) {
    if (is_json) spdlog::log(folder != nullptr ? spdlog::level::warn : spdlog::level::err, "{}", line);
  }
  if (folder == nullptr) return 1;

  AllowAllOpenFiles();
  std::signal(SIGXFSZ, SIG_IGN);  // Reaching a limit on a file's size then only fails the write.
  const StopSignals stop;
  absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(folder, *options);
  if (!server.ok()) return fail(server.status());
  LogStart(*folder->catalog(), *options, **server);
  while (!stop.Wait(std::chrono::hours(1))) {
  }
  return StopWithin(options->grace_seconds, *std::move(server));
}

// Lists `options` under the heading `name` in the help, and lets environment variables set them.
void AddGroup(const std::string& name, std::initializer_list<CLI::Option*> options) {
  for (CLI::Option* option : options) FromEnvironment(option)->group(name);
}

// Adds the --max-* flags, which set the ServerLimits.
void AddLimits(CLI::App& serve, ServeSettings& in) {
  ServerLimits& limits = in.options.limits;
  const auto limit = [&](const std::string& name, auto& value, double most, const std::string& meaning) {
    return serve.add_option(name, value, meaning)->check(Between(1, most))->capture_default_str();
  };
  AddGroup(
      "Limits",
      {limit("--max-worlds", limits.worlds, 16'384, "The most worlds; each takes up to two threads"),
       limit("--max-characters", limits.characters, 1e9, "The most characters, in all worlds together"),
       limit("--max-subscribers", limits.subscribers, 1e7, "The most subscribers, in all worlds together"),
       limit("--max-request-mib", in.request_mib, 2047, "The largest request, in MiB"),
       limit("--max-batch", limits.batch_entries, 1e9, "Entries in a request"),
       limit("--max-query-ms", limits.query_milliseconds, 1e6,
             "The longest that one FindHits or Locate call may take, in milliseconds"),
       limit("--max-call-rate", limits.calls_a_second, 1e9, "The most calls a second from one caller"),
       limit("--max-viewer-call-rate", limits.viewer_calls_a_second, 1e9, "The most calls a second from one viewer"),
       limit("--max-viewer-download-mib", in.download_mib, 1e6,
             "The most MiB of meshes and clips that one viewer may download a second")});
}

}  // namespace

void AddServeCommand(CLI::App& app, int& status) {
  const auto in = std::make_shared<ServeSettings>();
  ServerOptions& options = in->options;
  CLI::App& serve = *app.add_subcommand("serve", "Serve the graphs under a folder");
  serve.footer("A flag wins over the environment, and that over --config. docs/operations.md has more.");
  const auto path = [&](const std::string& name, auto& value, const std::string& meaning) {
    return serve.add_option(name, value, meaning)->type_name(kPath);
  };
  const auto seconds = [&](const std::string& name, double& value, double least, const std::string& meaning) {
    return serve.add_option(name, value, meaning)->check(Between(least, 86'400))->capture_default_str();
  };
  FromEnvironment(
      path("folder", in->folder, "The folder of NAME.graph.json and NAME.rig.json files to serve, or a pack"));
  FromEnvironment(
      serve.add_flag("--watch", options.watches_assets, "Reload assets into running worlds when their files change"));
  FromEnvironment(path("--config", in->file, "A JSON file of these settings"))->configurable(false);
  FromEnvironment(
      serve.add_option("--listen", in->listen, "The address to listen on, as HOST:PORT; 127.0.0.1:7420 by default"));
  // This is not read from the environment, since Kubernetes sets POSECAST_PORT for any service that is named posecast.
  serve.add_option("--port", in->port, "The port to listen on; 0 takes any free port")->check(CLI::Range(0, 65535));

  AddGroup("WebSockets",
           {serve.add_option("--websocket", in->websocket, "Also serve subscribers over WebSockets on HOST:PORT"),
            serve
                .add_option("--websocket-origin", options.websocket_origins,
                            "The origin of a web page that may subscribe, besides those on loopback; may be repeated")
                ->delimiter(',')
                ->allow_extra_args(false)});
  AddGroup("UDP", {serve.add_option("--udp", in->udp, "Also serve subscribers over UDP, with DTLS, on HOST:PORT"),
                   serve.add_option("--udp-advertise", options.udp_advertise,
                                    "The HOST:PORT or :PORT at which clients reach that port, if it is another"),
                   path("--udp-identity", options.udp_identity,
                        "A PEM file with a certificate and its key for that port, instead of --tls-cert's")});
  AddGroup(
      "Access",
      {path("--tls-cert", options.tls.certificate, "The server's certificate and its chain, as PEM"),
       path("--tls-key", options.tls.key, "The private key of the server's certificate"),
       path("--tls-client-ca", options.tls.client_ca,
            "Require client certificates signed by this certificate authority"),
       path("--token-key", in->token_keys, "A file with the secret or public key that verifies tokens; may be repeated")
           ->delimiter(',')
           ->allow_extra_args(false),
       serve.add_flag("--insecure", options.insecure, "Listen beyond loopback without TLS, or without tokens")});
  AddGroup(
      "Restarts",
      {path("--state", options.state_folder, "Save worlds in this folder, and restore them after a restart"),
       seconds("--checkpoint-seconds", options.checkpoint_seconds, 0.01, "Seconds between a world's checkpoints"),
       seconds("--drain-seconds", options.drain_seconds, 0, "Seconds to keep serving after SIGTERM"),
       seconds("--grace-seconds", options.grace_seconds, 1, "The most seconds from SIGTERM until the server exits")});
  AddGroup(
      "Watching",
      {serve.add_option("--http", in->http, "Serve /metrics, /livez and /readyz on HOST:PORT"),
       serve.add_option("--log-format", in->log_format)->check(CLI::IsMember({"text", "json"}))->capture_default_str(),
       serve.add_option("--log-level", in->log_level)
           ->check(CLI::IsMember({"debug", "info", "warning", "error"}))
           ->capture_default_str(),
       path("--record", options.log_folder, "Log each world in this folder, for replay"),
       serve.add_flag("--record-queries", options.logs_queries, "Put each hit query in those logs too")});
  AddLimits(serve, *in);

  serve.callback([in, &serve, &status] {
    Diagnostics diagnostics;
    const bool listen_wins = !in->listen.empty() && !in->port;
    if (!in->file.empty()) ApplySettingsFile(in->file, serve, diagnostics);
    if (listen_wins) in->port.reset();
    status = PrintDiagnostics(diagnostics);
    if (status == 0 && in->folder.empty()) throw CLI::RequiredError("folder");
    if (status == 0 && in->options.logs_queries && in->options.log_folder.empty())
      throw CLI::RequiresError("--record-queries", "--record");
    if (status == 0) status = Serve(*in);
  });
}

}  // namespace posecast::cli
