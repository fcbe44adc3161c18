#include "posecast/service/server.h"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/host/file.h"
#include "posecast/host/host.h"
#include "posecast/host/seconds.h"
#include "posecast/service/calls/services.h"
#include "posecast/service/transport/credential_store.h"
#include "posecast/service/transport/grpc_endpoint.h"
#include "posecast/service/transport/monitoring_server.h"
#include "posecast/service/udp/udp_endpoint.h"
#include "posecast/service/websocket/websocket_endpoint.h"

namespace posecast {
namespace {

// How often each of the background jobs runs.
constexpr std::chrono::milliseconds kPollPeriod{100};
constexpr std::chrono::seconds kPackCleanupPeriod{1};
constexpr std::chrono::seconds kCredentialsPeriod{1};
constexpr std::chrono::seconds kSyncPeriod{1};
constexpr std::chrono::milliseconds kAssetWatchPeriod{200};

// Starts `thread`, which calls `work` every `period`. The first call comes after one period.
void StartPeriodic(TaskThread& thread, TaskThread::Clock::duration period, std::function<void()> work) {
  thread.Start(
      [period, own_work = std::move(work)] {
        const TaskThread::Clock::time_point next = TaskThread::Clock::now() + period;
        own_work();
        return next;
      },
      TaskThread::Clock::now() + period);
}

// Creates the state that the server's parts share, and opens the log folder and the state folder if `options` names
// them.
absl::StatusOr<std::shared_ptr<ServerContext>> OpenServerContext(std::shared_ptr<const graph::Catalog> catalog,
                                                                 const ServerOptions& options) {
  auto context = std::make_shared<ServerContext>();
  context->catalog.Set(std::move(catalog));
  context->limits = options.limits;
  context->return_freed_memory = options.return_freed_memory;
  context->log_folder = options.log_folder;
  context->logs_queries = options.logs_queries;
  context->checkpoint_seconds = options.checkpoint_seconds;
  if (!options.log_folder.empty()) POSECAST_TRY(MakeFolder(options.log_folder));
  if (!options.state_folder.empty()) {
    POSECAST_ASSIGN(context->state, StateFolder::Open(options.state_folder));
  }
  for (const Rule& rule : kRules) {
    if (rule.service == kControlService || rule.service == kStreamService) context->metrics.AddMethod(rule.method);
  }
  return context;
}

}  // namespace

// Owns the parts of a server, and starts and stops them in order.
class Server::Impl {
 public:
  Impl(ServerOptions options, std::unique_ptr<CredentialStore> credentials, std::shared_ptr<ServerContext> context,
       std::shared_ptr<GraphFolder> folder)
      : options_(std::move(options)),
        credentials_(std::move(credentials)),
        host_(std::move(context), std::move(folder)) {
    services_.push_back(MakeHealthService(call_context_, is_ready_));
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): only running out of memory can throw here.
  ~Impl() { Stop().IgnoreError(); }

  // Restores the saved worlds, opens the ports and starts the background jobs.
  absl::Status Start() {
    if (options_.websocket) POSECAST_TRY(OpenWebSocketPort(*options_.websocket));
    if (options_.udp) POSECAST_TRY(OpenUdpPort(*options_.udp));
    // The probes are served first, so that the server is seen to be alive, though not ready, while worlds are restored.
    if (options_.http) {
      POSECAST_ASSIGN(monitoring_, StartMonitoringServer(*options_.http, {[this] { return RenderMetrics(); },
                                                                          [this] { return is_ready_.load(); }}));
    }
    POSECAST_TRY(host_.Recover());
    host_.assets().RemoveUnusedPacks();
    POSECAST_TRY(endpoint_.Open(options_, services_, *unknown_methods_,
                                [this] { return credentials_->MakeGrpcCredentials(admission_.MakeProcessor()); }));
    is_ready_ = true;
    endpoint_.StartAccepting();
    if (websocket_ != nullptr) websocket_->StartAccepting();
    if (udp_ != nullptr) udp_->StartAccepting();
    StartBackgroundJobs();
    return absl::OkStatus();
  }

  // Drains the server, saves its worlds and closes its ports. Later calls return the first call's result.
  absl::Status Stop() {
    if (stop_result_) return *stop_result_;
    is_ready_ = false;
    const TaskThread::Clock::time_point start = TaskThread::Clock::now();
    if (endpoint_.is_open()) {
      // This tells the clients that are watching the health service at once.
      open_calls_.Poll();
      std::this_thread::sleep_for(FromSeconds(options_.drain_seconds));
    }
    // Last checkpoints may begin during the first half of the grace time that remains after draining.
    stop_result_ = host_.ShutDown(start + FromSeconds((options_.drain_seconds + options_.grace_seconds) / 2));
    endpoint_.Close();
    if (websocket_ != nullptr) websocket_->Close();
    if (udp_ != nullptr) udp_->Close();
    return *stop_result_;
  }

  WorldRegistry& worlds() { return host_.worlds(); }
  std::string address() const { return endpoint_.address().ToString(); }
  std::string http_address() const { return monitoring_ != nullptr ? monitoring_->address().ToString() : ""; }
  std::string websocket_address() const { return websocket_ != nullptr ? websocket_->address().ToString() : ""; }
  std::string udp_address() const { return udp_ != nullptr ? udp_->address().ToString() : ""; }

 private:
  absl::Status OpenUdpPort(const Address& address) {
    udp_ = std::make_unique<UdpEndpoint>(host_, admission_, *credentials_);
    POSECAST_TRY(udp_->Open(address));
    POSECAST_ASSIGN(host_.context().udp_address, AdvertisedAddress(options_.udp_advertise, udp_->address().port));
    return absl::OkStatus();
  }

  absl::Status OpenWebSocketPort(const Address& address) {
    POSECAST_ASSIGN(OriginPolicy origins, OriginPolicy::Create(options_.websocket_origins, admission_.takes_tokens()));
    POSECAST_ASSIGN(websocket_, WebSocketEndpoint::Open(address, {host_, admission_, connections_, std::move(origins)},
                                                        *credentials_));
    return absl::OkStatus();
  }

  void StartBackgroundJobs() {
    StartPeriodic(poller_, kPollPeriod, [this] {
      connections_.Poll();
      open_calls_.Poll();
      if (websocket_ != nullptr) websocket_->Poll();
      if (udp_ != nullptr) udp_->Poll();
      admission_.ForgetIdleCallers();
    });
    if (!options_.state_folder.empty())
      StartPeriodic(pack_cleaner_, kPackCleanupPeriod, [this] { host_.assets().RemoveUnusedPacks(); });
    StartPeriodic(credentials_reloader_, kCredentialsPeriod, [this] { credentials_->Reload(); });
    StartPeriodic(journal_syncer_, kSyncPeriod, [this] { host_.SyncJournals(); });
    if (options_.watches_assets)
      StartPeriodic(asset_watcher_, kAssetWatchPeriod, [this] { host_.assets().ReloadIfChanged(); });
  }

  // Returns the text of the /metrics page, in Prometheus's format.
  std::string RenderMetrics() const {
    const size_t udp_calls = udp_ != nullptr ? udp_->size() : 0;
    return host_.context().metrics.Render(
        {.status = host_.Status(),
         .limits = options_.limits,
         .is_ready = is_ready_,
         .certificate_expires_at = credentials_->certificate_expires_at(),
         .broken_credentials = credentials_->broken_count(),
         .has_broken_assets = host_.assets().is_broken(),
         .subscribers = host_.context().subscribers,
         .open_calls = open_calls_.size() + (websocket_ != nullptr ? websocket_->size() : 0) + udp_calls,
         .connections = connections_.size() + udp_calls});
  }

  // Each member uses only those above it, and they are destroyed from the bottom up.
  const ServerOptions options_;
  const std::unique_ptr<CredentialStore> credentials_;
  std::atomic<bool> is_ready_ = false;
  Host host_;
  AdmissionControl admission_{credentials_->keys(), host_.context()};
  ConnectionTracker connections_{host_.context()};
  OpenCalls open_calls_;
  const CallContext call_context_{host_, admission_, connections_, open_calls_};
  std::unique_ptr<WebSocketEndpoint> websocket_;  // Null if no WebSockets are served.
  std::unique_ptr<UdpEndpoint> udp_;              // Null if no UDP is served.
  std::unique_ptr<Listener> monitoring_;          // Null if no HTTP is served.
  std::vector<std::unique_ptr<grpc::Service>> services_ = MakeApiServices(call_context_);
  const std::unique_ptr<grpc::CallbackGenericService> unknown_methods_ = MakeUnknownMethodService(call_context_);
  GrpcEndpoint endpoint_{connections_};
  std::optional<absl::Status> stop_result_;  // Empty until Stop() has run.

  // Each job has a thread of its own, so that a slow disk, for example, cannot delay the closing of expired streams.
  TaskThread poller_;
  TaskThread pack_cleaner_;
  TaskThread credentials_reloader_;
  TaskThread journal_syncer_;
  TaskThread asset_watcher_;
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
  if (!options.websocket && !options.websocket_origins.empty())
    return absl::InvalidArgumentError("--websocket-origin needs --websocket");
  if (!options.udp && (!options.udp_advertise.empty() || !options.udp_identity.empty()))
    return absl::InvalidArgumentError("--udp-advertise and --udp-identity need --udp");
  POSECAST_ASSIGN(std::unique_ptr<CredentialStore> credentials, CredentialStore::Load(options));
  POSECAST_ASSIGN(std::shared_ptr<ServerContext> context, OpenServerContext(std::move(catalog), options));
  auto impl = std::make_unique<Impl>(options, std::move(credentials), std::move(context), std::move(folder));
  POSECAST_TRY(impl->Start());
  return std::unique_ptr<Server>(new Server(std::move(impl)));
}

Server::Server(std::unique_ptr<Impl> impl) : impl_(std::move(impl)), address_(impl_->address()) {}

Server::~Server() = default;

absl::Status Server::Stop() { return impl_->Stop(); }

std::string Server::http_address() const { return impl_->http_address(); }

std::string Server::websocket_address() const { return impl_->websocket_address(); }

std::string Server::udp_address() const { return impl_->udp_address(); }

absl::StatusOr<SharedWorld> Server::Share(const std::string& name, World& world) {
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> hosted, impl_->worlds().Borrow(name, world));
  return SharedWorld(*hosted);
}

void SharedWorld::Publish() {
  PublishOnly();
  Poll();
}

void SharedWorld::PublishOnly() { hosted_->Publish(); }

size_t SharedWorld::subscribers() const { return hosted_->clients().broadcast().size(); }

void SharedWorld::SetReplayHandler(ReplayHandler handler) { hosted_->set_replay_handler(std::move(handler)); }

void SharedWorld::Poll() { hosted_->RunTasks(); }

absl::Status SharedWorld::SetView(const std::string& subscriber, const std::optional<ViewRule>& rule) {
  return hosted_->clients().SetView(subscriber, rule);
}

absl::Status SharedWorld::Eject(const std::string& subscriber, const std::string& reason) {
  return hosted_->clients().Eject(subscriber, reason, WallSeconds());
}

}  // namespace posecast
