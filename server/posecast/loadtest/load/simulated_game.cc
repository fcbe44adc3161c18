#include "posecast/loadtest/load/simulated_game.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"

namespace posecast::loadtest {
namespace {

// The ratio of the batch rate to the tick rate. It is not quite 1, so that batches arrive at every phase of a tick.
constexpr double kBatchesPerTick = 1.02;
constexpr double kProbeHeight = 100'000;  // The probe character's height at batch 0. Each batch adds a metre.
constexpr double kSecondsToDecide = 2;    // How often each character gets new random input.
// Each character walks a circle of this radius about its home position.
constexpr double kCircleMetres = 1;
constexpr double kRadiansASecond = 1.4;   // How fast a character goes round its circle.
constexpr size_t kLargestSpawn = 10'000;  // The most characters in one Spawn call.

// Returns the error of a batched call, or else the first error among its entries.
template <typename Result>
absl::Status FirstFailure(const absl::StatusOr<std::vector<Result>>& results) {
  POSECAST_TRY(results.status());
  for (const Result& result : *results) {
    if constexpr (std::is_same_v<Result, absl::Status>) {
      POSECAST_TRY(result);
    } else {
      POSECAST_TRY(result.status());
    }
  }
  return absl::OkStatus();
}

}  // namespace

SimulatedGame::SimulatedGame(const WorldContext& context, const GraphInfo& graph)
    : context_(context),
      graph_(graph.name),
      batch_rate_(kBatchesPerTick * context.scenario.tick_rate),
      random_input_(graph.parameters, context.seed),
      aim_(context.seed) {}

absl::Status SimulatedGame::Start() {
  POSECAST_ASSIGN(probe_, context_.control.Spawn(
                              context_.world,
                              {.graph = graph_, .placement = {{0, kProbeHeight, 0}}, .applies_root_motion = false}));
  POSECAST_TRY(context_.control.Send(context_.world, probe_, {KeepFullDetail{}}));
  POSECAST_TRY(Resize());
  command_thread_.Start(batch_rate_, [this](const PeriodicThread::Iteration& iteration) { SendBatch(iteration); });
  if (context_.scenario.hit_rate > 0)
    hit_thread_.Start(batch_rate_, [this](const PeriodicThread::Iteration& iteration) { Shoot(iteration); });
  return absl::OkStatus();
}

void SimulatedGame::RequestStop() {
  command_thread_.RequestStop();
  hit_thread_.RequestStop();
}

void SimulatedGame::Stop() {
  command_thread_.Stop();
  hit_thread_.Stop();
}

std::optional<uint64_t> SimulatedGame::BatchIn(const Frame& frame) const {
  // The probe was spawned first, so it has the lowest id.
  if (frame.characters.empty() || frame.characters.front()->id != probe_) return std::nullopt;
  return std::max<int64_t>(std::llround(frame.characters.front()->placement.position.y - kProbeHeight), 0);
}

absl::Status SimulatedGame::Spawn(std::span<const size_t> indices) {
  std::vector<NewCharacter> wanted;
  wanted.reserve(indices.size());
  for (const size_t index : indices)
    wanted.push_back({.graph = graph_, .placement = {context_.HomeOf(index)}, .applies_root_motion = false});
  const auto spawned = context_.control.Spawn(context_.world, wanted);
  for (size_t i = 0; i < indices.size(); ++i) {
    players_[indices[i]] = {spawned.ok() ? (*spawned)[i].value_or(0) : 0,
                            Now() + random_input_.Between(0, kSecondsToDecide)};
  }
  return FirstFailure(spawned);
}

absl::Status SimulatedGame::Despawn(std::span<const CharacterId> ids) const {
  return ids.empty() ? absl::OkStatus() : FirstFailure(context_.control.Despawn(context_.world, ids));
}

absl::Status SimulatedGame::Resize() {
  const size_t wanted = context_.Ramped(context_.scenario.characters);
  std::vector<CharacterId> removed;
  for (; players_.size() > wanted; players_.pop_back()) {
    if (players_.back().id != 0) removed.push_back(players_.back().id);
  }
  POSECAST_TRY(Despawn(removed));
  while (players_.size() < wanted) {
    std::vector<size_t> indices(std::min(wanted - players_.size(), kLargestSpawn));
    std::iota(indices.begin(), indices.end(), players_.size());
    players_.resize(players_.size() + indices.size());
    POSECAST_TRY(Spawn(indices));
  }
  size_ = players_.size();
  return absl::OkStatus();
}

absl::Status SimulatedGame::Churn(size_t count) {
  std::vector<size_t> indices;
  std::vector<CharacterId> removed;
  while (indices.size() < std::min({count, players_.size(), kLargestSpawn})) {
    indices.push_back(next_replaced_++ % players_.size());
    if (const CharacterId id = players_[indices.back()].id; id != 0) removed.push_back(id);
  }
  absl::Status despawned = Despawn(removed);
  if (!indices.empty()) POSECAST_TRY(Spawn(indices));
  return despawned;
}

void SimulatedGame::Steer(size_t index, double now, CharacterCommands& out) {
  Player& player = players_[index];
  out.character = player.id;
  out.commands.clear();
  if (now >= player.decides_at) {
    player.decides_at = now + kSecondsToDecide;
    size_t floats = 0;
    for (Command& command : random_input_.NextCommands()) {
      const auto& [name, value] = std::get<SetParameter>(command);
      const auto* goal = std::get_if<double>(&value);
      if (goal == nullptr) {
        out.commands.push_back(std::move(command));
      } else if (++floats > player.parameters.size()) {
        player.parameters.push_back({name, *goal, *goal});
      } else {
        player.parameters[floats - 1].goal = *goal;
      }
    }
  }
  const double ease = std::min(3 / context_.scenario.command_rate, 1.0);
  for (EasedParameter& parameter : player.parameters)
    out.commands.emplace_back(
        SetParameter{parameter.name, parameter.value += ease * (parameter.goal - parameter.value)});
  const glm::dquat facing = glm::angleAxis(kRadiansASecond * now + static_cast<double>(index), glm::dvec3(0, 1, 0));
  out.commands.emplace_back(Place{{context_.HomeOf(index) - facing * glm::dvec3(kCircleMetres, 0, 0), facing}});
}

void SimulatedGame::TimeCall(const PeriodicThread::Iteration& iteration, Metric metric,
                             absl::FunctionRef<absl::Status()> call) {
  context_.recorder.Add(Metric::kUnsentCalls, 1, iteration.skipped);
  context_.recorder.Add(Metric::kUnsentCalls, 0);
  context_.recorder.Add(Metric::kGeneratorLag, Now() - iteration.free_at);
  POSECAST_ASSERT(metric == Metric::kCallTime || metric == Metric::kHitTime);
  std::atomic<double>& due = metric == Metric::kHitTime ? hit_due_ : command_due_;
  due = iteration.due;
  if (context_.recorder.Check(call())) context_.recorder.Add(metric, Now() - iteration.due);
  due = 0;
}

void SimulatedGame::RecordOverdue() const {
  for (const auto& [metric, due] :
       {std::pair(Metric::kCallTime, command_due_.load()), {Metric::kHitTime, hit_due_.load()}}) {
    const double waited = due > 0 ? Now() - due : 0;
    for (int batch = 0; (batch + 1) / batch_rate_ < waited; ++batch)
      context_.recorder.Add(metric, waited - batch / batch_rate_);
  }
}

void SimulatedGame::SendBatch(const PeriodicThread::Iteration& iteration) {
  const Scenario& scenario = context_.scenario;
  const size_t count = std::min(
      steering_.Take(static_cast<double>(players_.size()) * scenario.command_rate / batch_rate_), players_.size());
  batch_.resize(1 + count);
  batch_[0] = {probe_, {Place{{{0, kProbeHeight + static_cast<double>(iteration.number), 0}}}}};
  for (size_t i = 1; i <= count; ++i) Steer(next_steered_++ % players_.size(), iteration.due, batch_[i]);
  std::erase_if(batch_, [](const CharacterCommands& entry) { return entry.character == 0; });
  TimeCall(iteration, Metric::kCallTime,
           [this] { return FirstFailure(context_.control.Send(context_.world, batch_)); });
  context_.recorder.Check(Resize());
  context_.recorder.Check(Churn(churn_.Take(scenario.churn / batch_rate_)));
}

void SimulatedGame::Shoot(const PeriodicThread::Iteration& iteration) {
  const auto between = [this](double least, double most) { return std::uniform_real_distribution(least, most)(aim_); };
  const double furthest_back = std::min(0.2, static_cast<double>(iteration.number) / batch_rate_ / 2);
  std::vector<HitQuery> queries(shots_.Take(context_.scenario.hit_rate / batch_rate_));
  for (HitQuery& query : queries) {
    const double angle = between(0, 2 * std::numbers::pi);
    const glm::dvec3 eyes = context_.HomeOf(aim_() % std::max<size_t>(size_, 1)) + glm::dvec3(0, 1.5, 0);
    query = {Ray{eyes, {std::sin(angle), 0, std::cos(angle)}, 100}, SecondsAgo{between(0, furthest_back)}};
  }
  if (queries.empty()) return;
  TimeCall(iteration, Metric::kHitTime, [&] {
    absl::Status status = FirstFailure(context_.control.FindHits(context_.world, queries));
    // A world that is new, or has just been restored, may have too little history for the rewind. That is no error.
    return absl::IsOutOfRange(status) ? absl::OkStatus() : status;
  });
}

}  // namespace posecast::loadtest
