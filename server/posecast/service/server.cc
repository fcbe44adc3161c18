#include "posecast/service/server.h"

#include <chrono>
#include <mutex>
#include <utility>

#include <grpcpp/ext/health_check_service_server_builder_option.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/impl/server_builder_option.h>
#include <grpcpp/impl/server_builder_plugin.h>
#include <spdlog/spdlog.h>

#include "posecast/base/status_macros.h"
#include "posecast/service/listener.h"
#include "posecast/service/monitor.h"
#include "posecast/service/security.h"
#include "posecast/service/services.h"

namespace posecast {
namespace {

using ServerClock = std::chrono::steady_clock;

// How long clients get to read the end of their streams, before they are cut off.
constexpr std::chrono::milliseconds kShutdownGrace{500};
constexpr std::chrono::milliseconds kPollPeriod{100};
constexpr std::chrono::seconds kTidyPeriod{1};
constexpr std::chrono::milliseconds kWatchPeriod{200};
constexpr std::chrono::seconds kReloadPeriod{1};
constexpr std::chrono::seconds kSyncPeriod{1};

void PrepareGrpc() {
  // This is never undone, since the library's own shutdown can wait ten seconds for a poller that has nothing to do.
  grpc_init();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

class WithoutReflection final : public grpc::ServerBuilderOption {
 public:
  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    std::erase_if(*plugins, [](const auto& plugin) { return plugin->name() == "proto_server_reflection"; });
  }
};

void Configure(grpc::ServerBuilder& builder, const ServerOptions& options) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(std::min<size_t>(options.limits.request_bytes, INT32_MAX)));
  // gRPC inflates a compressed request before it looks at the size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  // A client's further calls on one connection wait on its own side.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 2048);
  // The server has its own, even in a program that has switched on gRPC's.
  builder.SetOption(std::make_unique<grpc::HealthCheckServiceServerBuilderOption>(nullptr));
  // Otherwise a frozen client would stay for ever.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Otherwise a client's own pings would end a quiet stream.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
  // Without TLS, nothing can check a token in front of it.
  if (!options.token_keys.empty() && options.tls.key.empty()) builder.SetOption(std::make_unique<WithoutReflection>());
}

// Returns the other end's name, as gRPC spells it.
std::string PeerOf(const Listener::Socket& socket) {
  namespace ip = boost::asio::ip;
  boost::system::error_code ignored;
  const ip::tcp::endpoint peer = socket.remote_endpoint(ignored);
  ip::address host = peer.address();
  if (host.is_v6() && host.to_v6().is_v4_mapped()) host = ip::make_address_v4(ip::v4_mapped, host.to_v6());
  if (host.is_v4()) return fmt::format("ipv4:{}:{}", host.to_string(), peer.port());
  const std::string scope = host.to_v6().scope_id() != 0 ? fmt::format("%{}", host.to_v6().scope_id()) : "";
  return fmt::format("ipv6:[{}{}]:{}", ip::address_v6(host.to_v6().to_bytes()).to_string(), scope, peer.port());
}

void Repeat(TaskThread& thread, ServerClock::duration period, std::function<void()> work) {
  thread.Start(
      [period, own_work = std::move(work)] {
        const ServerClock::time_point next = ServerClock::now() + period;
        own_work();
        return next;
      },
      ServerClock::now() + period);
}

ServerClock::duration Lasting(double seconds) {
  return std::chrono::duration_cast<ServerClock::duration>(std::chrono::duration<double>(seconds));
}

absl::StatusOr<std::shared_ptr<Commons>> OpenCommons(std::shared_ptr<const graph::Catalog> catalog,
                                                     const ServerOptions& options) {
  auto commons = std::make_shared<Commons>();
  commons->catalog.Set(std::move(catalog));
  commons->limits = options.limits;
  commons->return_freed_memory = options.return_freed_memory;
  commons->log_folder = options.log_folder;
  commons->checkpoint_seconds = options.checkpoint_seconds;
  if (!options.log_folder.empty()) POSECAST_TRY(MakeFolder(options.log_folder));
  if (!options.state_folder.empty()) {
    POSECAST_ASSIGN(commons->state, StateFolder::Open(options.state_folder));
  }
  for (const Rule& rule : kRules) {
    if (rule.service == kControlService || rule.service == kStreamService) commons->metrics.AddMethod(rule.method);
  }
  return commons;
}

}  // namespace

struct Server::Parts {
  Parts(ServerOptions server_options, std::unique_ptr<Security> loaded, std::shared_ptr<Commons> commons,
        std::shared_ptr<GraphFolder> folder)
      : options(std::move(server_options)),
        security(std::move(loaded)),
        worlds(std::move(commons), std::move(folder)) {}

  ~Parts() { Stop().IgnoreError(); }

  absl::Status Stop() {
    if (stopped) return *stopped;
    is_ready = false;
    const ServerClock::time_point start = ServerClock::now();
    if (server != nullptr) {
      open_calls.Poll();
      std::this_thread::sleep_for(Lasting(options.drain_seconds));
    }
    stopped = worlds.ShutDown(start + Lasting((options.drain_seconds + options.grace_seconds) / 2));
    listener.reset();
    if (server != nullptr) server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
    return *stopped;
  }

  std::string RenderMetrics() const {
    return worlds.commons().metrics.Render(
        {worlds.Status(), options.limits, is_ready, security->certificate_expires_at(), security->broken_files(),
         worlds.has_broken_assets(), worlds.commons().subscribers, open_calls.size(), connections.size()});
  }

  absl::Status Listen() {
    static std::once_flag prepared;
    std::call_once(prepared, PrepareGrpc);
    grpc::ServerBuilder builder;
    Configure(builder, options);
    POSECAST_ASSIGN(listener, Listener::Open(options.listen));
    address = listener->address();
    acceptor = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, security->MakeCredentials(gate));
    for (const std::unique_ptr<grpc::Service>& service : services) builder.RegisterService(service.get());
    builder.RegisterCallbackGenericService(unknown_methods.get());
    server = builder.BuildAndStart();
    if (server == nullptr) return absl::UnavailableError("gRPC did not start");
    is_ready = true;
    listener->Start({std::bind_front(&Parts::HandToGrpc, this), [this] { return connections.MakeRoom(); }});
    return absl::OkStatus();
  }

  void HandToGrpc(Listener::Socket socket) {
    const std::string peer = PeerOf(socket);
    try {
      socket.native_non_blocking(true);
      socket.set_option(boost::asio::ip::tcp::no_delay(true));
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
      connection.fd = socket.release();
      connections.Add(connection.fd, peer);
      acceptor->HandleNewConnection(&connection);
    } catch (const boost::system::system_error& error) {
      spdlog::debug("the connection from {} broke at once: {}", peer, error.what());
    }
  }

  const ServerOptions options;
  const std::unique_ptr<Security> security;
  std::atomic<bool> is_ready = false;
  Worlds worlds;
  Gate gate{security->keys(), worlds.commons()};
  Connections connections{worlds.commons()};
  OpenCalls open_calls;
  const CallContext call_context{worlds, gate, connections, open_calls};
  std::unique_ptr<Listener> monitor;
  const std::array<std::unique_ptr<grpc::Service>, 3> services = {
      MakeControlService(call_context), MakeStreamService(call_context), MakeHealthService(call_context, is_ready)};
  const std::unique_ptr<grpc::CallbackGenericService> unknown_methods = MakeUnknownMethodService(call_context);
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<Listener> listener;
  Address address;
  std::optional<absl::Status> stopped;

  // Apart, so that a slow disk keeps no expired stream open.
  TaskThread poller;
  TaskThread tidier;
  TaskThread reloader;
  TaskThread syncer;
  TaskThread watcher;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(std::shared_ptr<const graph::Catalog> catalog, int port) {
  return Start(std::move(catalog), {.listen = {.port = port}});
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(std::shared_ptr<const graph::Catalog> catalog,
                                                      const ServerOptions& options) {
  return Start(std::move(catalog), nullptr, options);
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::shared_ptr<GraphFolder>& folder,
                                                      const ServerOptions& options) {
  return Start(folder->catalog(), folder, options);
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(std::shared_ptr<const graph::Catalog> catalog,
                                                      std::shared_ptr<GraphFolder> folder,
                                                      const ServerOptions& options) {
  if (!(options.drain_seconds >= 0 && options.drain_seconds < options.grace_seconds))
    return absl::InvalidArgumentError("the time to drain must be less than the grace time");
  POSECAST_ASSIGN(std::unique_ptr<Security> security, Security::Load(options));
  POSECAST_ASSIGN(std::shared_ptr<Commons> commons, OpenCommons(std::move(catalog), options));
  auto parts = std::make_unique<Parts>(options, std::move(security), std::move(commons), std::move(folder));
  Parts& own = *parts;
  // It is alive, though not ready, while worlds come back.
  if (options.http) {
    POSECAST_ASSIGN(own.monitor, StartMonitor(*options.http, {[&own] { return own.RenderMetrics(); },
                                                              [&own] { return own.is_ready.load(); }}));
  }
  POSECAST_TRY(own.worlds.Recover());
  own.worlds.TidyPacks();
  POSECAST_TRY(own.Listen());
  Repeat(own.poller, kPollPeriod, [&own] {
    own.connections.Check();
    own.open_calls.Poll();
    own.gate.ForgetIdleCallers();
  });
  if (!options.state_folder.empty()) Repeat(own.tidier, kTidyPeriod, [&own] { own.worlds.TidyPacks(); });
  Repeat(own.reloader, kReloadPeriod, [&own] { own.security->Reload(); });
  Repeat(own.syncer, kSyncPeriod, [&own] { own.worlds.SyncJournals(); });
  if (options.watches_assets) Repeat(own.watcher, kWatchPeriod, [&own] { own.worlds.WatchAssets(); });
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)), address_(parts_->address.ToString()) {}

Server::~Server() = default;

absl::Status Server::Stop() { return parts_->Stop(); }

std::string Server::http_address() const {
  return parts_->monitor != nullptr ? parts_->monitor->address().ToString() : "";
}

absl::StatusOr<SharedWorld> Server::Share(const std::string& name, World& world) {
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> hosted, parts_->worlds.Borrow(name, world));
  return SharedWorld(*hosted);
}

void SharedWorld::Publish() {
  hosted_->Publish();
  Poll();
}

size_t SharedWorld::subscribers() const { return hosted_->broadcast().size(); }

void SharedWorld::Poll() { hosted_->RunTasks(); }

absl::Status SharedWorld::SetView(const std::string& subscriber, const std::optional<ViewRule>& rule) {
  return hosted_->SetView(subscriber, rule);
}

absl::Status SharedWorld::Eject(const std::string& subscriber, const std::string& reason) {
  return hosted_->Eject(subscriber, reason, WallSeconds());
}

}  // namespace posecast
