#include "posecast/loadtest/load/world_load.h"

#include "posecast/base/status_macros.h"

namespace posecast::loadtest {
namespace {

// How many times a second the clients are advanced.
constexpr double kClientUpdateRate = 10;
// How long one update may spend on adding clients. Each waits for its first frame, and meanwhile no other is advanced.
constexpr double kMostJoiningSeconds = 0.2;

}  // namespace

WorldLoad::WorldLoad(WorldContext context, const GraphInfo& graph)
    : context_(std::move(context)), game_(context_, graph) {}

WorldLoad::~WorldLoad() {
  RequestStop();
  misbehaving_.clear();
  client_thread_.Stop();
  clients_.clear();
  game_.Stop();
  verifier_.Stop();
  if (is_created_) context_.control.DeleteWorld(context_.world).IgnoreError();
}

absl::Status WorldLoad::Start(CallTotals& misbehaviour) {
  POSECAST_TRY(context_.control.CreateWorld(context_.world, {.tick_rate = context_.scenario.tick_rate}));
  is_created_ = true;
  POSECAST_TRY(verifier_.Start());
  POSECAST_TRY(game_.Start());
  while (clients_.size() < context_.Ramped(context_.scenario.subscribers)) POSECAST_TRY(UpdateClients());
  client_thread_.Start(kClientUpdateRate, [this](const PeriodicThread::Iteration& iteration) {
    context_.recorder.Check(UpdateClients());
    const double periods = 1 + static_cast<double>(iteration.skipped);
    for (size_t i = disconnects_.Take(periods * context_.scenario.disconnects / kClientUpdateRate);
         i > 0 && !clients_.empty(); --i)
      clients_[random_() % clients_.size()]->Disconnect();
  });
  while (std::ssize(misbehaving_) < context_.scenario.misbehaving) {
    POSECAST_ASSIGN(auto viewer, MisbehavingViewer::Start(context_, misbehaving_.size(), misbehaviour));
    misbehaving_.push_back(std::move(viewer));
  }
  return absl::OkStatus();
}

absl::Status WorldLoad::UpdateClients() {
  const size_t wanted = context_.Ramped(context_.scenario.subscribers);
  if (clients_.size() > wanted) clients_.resize(wanted);
  std::erase_if(clients_, [](const std::unique_ptr<SimulatedClient>& client) { return !client->Advance(); });
  subscribers_ = clients_.size();
  const double until = Now() + kMostJoiningSeconds;
  while (clients_.size() < wanted && Now() < until) {
    auto client = std::make_unique<SimulatedClient>(context_, game_, verifier_, clients_.size());
    POSECAST_TRY(client->Join());
    clients_.push_back(std::move(client));
  }
  return absl::OkStatus();
}

void WorldLoad::RequestStop() {
  client_thread_.RequestStop();
  game_.RequestStop();
  verifier_.RequestStop();
}

void WorldLoad::RecordOverdue() {
  game_.RecordOverdue();
  verifier_.RecordOverdue(subscribers_);
}

void WorldLoad::Finish() {
  misbehaving_.clear();
  client_thread_.Stop();
  clients_.clear();
  game_.Stop();
  verifier_.Finish();
  is_created_ = false;
  if (const absl::Status status = context_.control.DeleteWorld(context_.world); !status.ok())
    context_.recorder.Check(
        {status.code(), "world " + context_.world + " may be left behind, and needs a DeleteWorld"});
}

}  // namespace posecast::loadtest
