#include "posecast/loadtest/world_load.h"

#include "posecast/base/status_macros.h"

namespace posecast::loadtest {
namespace {

constexpr double kPictureRate = 10;
// Joining waits for a frame, and those who have joined must not go unadvanced for long.
constexpr double kMostJoiningSeconds = 0.2;

}  // namespace

WorldLoad::WorldLoad(Site site, const GraphInfo& graph) : site_(std::move(site)), game_(site_, graph) {}

WorldLoad::~WorldLoad() {
  Halt();
  misbehaving_.clear();
  pictures_.Stop();
  clients_.clear();
  game_.Stop();
  inspector_.Stop();
  if (is_created_) site_.control.DeleteWorld(site_.world).IgnoreError();
}

absl::Status WorldLoad::Start(MisbehavingViewer::Totals& misbehaviour) {
  POSECAST_TRY(site_.control.CreateWorld(site_.world, {.tick_rate = site_.scenario.tick_rate}));
  is_created_ = true;
  POSECAST_TRY(inspector_.Start());
  POSECAST_TRY(game_.Start());
  while (clients_.size() < site_.Ramped(site_.scenario.subscribers)) POSECAST_TRY(TendClients());
  pictures_.Start(kPictureRate, [this](const Beat::Turn& turn) {
    site_.tally.Check(TendClients());
    const double turns = 1 + static_cast<double>(turn.skipped);
    for (size_t i = disconnects_.Take(turns * site_.scenario.disconnects / kPictureRate); i > 0 && !clients_.empty();
         --i)
      clients_[random_() % clients_.size()]->Disconnect();
  });
  while (std::ssize(misbehaving_) < site_.scenario.misbehaving) {
    POSECAST_ASSIGN(auto viewer, MisbehavingViewer::Start(site_, misbehaving_.size(), misbehaviour));
    misbehaving_.push_back(std::move(viewer));
  }
  return absl::OkStatus();
}

absl::Status WorldLoad::TendClients() {
  const size_t wanted = site_.Ramped(site_.scenario.subscribers);
  if (clients_.size() > wanted) clients_.resize(wanted);
  std::erase_if(clients_, [](const std::unique_ptr<Client>& client) { return !client->Advance(); });
  subscribers_ = clients_.size();
  const double until = Now() + kMostJoiningSeconds;
  while (clients_.size() < wanted && Now() < until) {
    auto client = std::make_unique<Client>(site_, game_, inspector_, clients_.size());
    POSECAST_TRY(client->Join());
    clients_.push_back(std::move(client));
  }
  return absl::OkStatus();
}

void WorldLoad::Halt() {
  pictures_.Halt();
  game_.Halt();
  inspector_.Halt();
}

void WorldLoad::CountOverdue() {
  game_.CountOverdue();
  inspector_.CountOverdue(subscribers_);
}

void WorldLoad::Finish() {
  misbehaving_.clear();
  pictures_.Stop();
  clients_.clear();
  game_.Stop();
  inspector_.Finish();
  is_created_ = false;
  if (const absl::Status status = site_.control.DeleteWorld(site_.world); !status.ok())
    site_.tally.Check({status.code(), "world " + site_.world + " may be left behind, and needs a DeleteWorld"});
}

}  // namespace posecast::loadtest
