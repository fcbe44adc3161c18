#include "posecast/loadtest/game.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "posecast/base/status_macros.h"

namespace posecast::loadtest {
namespace {

// A little faster than the ticks, so that batches fall at every moment between two of them.
constexpr double kDrift = 1.02;
constexpr double kProbeHeight = 100'000;
constexpr double kSecondsToDecide = 2;
// Each walks a circle about its home.
constexpr double kCircleMetres = 1;
constexpr double kRadiansASecond = 1.4;
constexpr size_t kLargestSpawn = 10'000;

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

Game::Game(const Site& site, const GraphInfo& graph)
    : site_(site),
      graph_(graph.name),
      batch_rate_(kDrift * site.scenario.tick_rate),
      improviser_(graph.parameters, site.seed),
      aim_(site.seed) {}

absl::Status Game::Start() {
  POSECAST_ASSIGN(
      probe_, site_.control.Spawn(
                  site_.world, {.graph = graph_, .placement = {{0, kProbeHeight, 0}}, .applies_root_motion = false}));
  POSECAST_TRY(site_.control.Send(site_.world, probe_, {KeepFullDetail{}}));
  POSECAST_TRY(Resize());
  commands_.Start(batch_rate_, [this](const Beat::Turn& turn) { SendBatch(turn); });
  if (site_.scenario.hit_rate > 0) hits_.Start(batch_rate_, [this](const Beat::Turn& turn) { Shoot(turn); });
  return absl::OkStatus();
}

void Game::Halt() {
  commands_.Halt();
  hits_.Halt();
}

void Game::Stop() {
  commands_.Stop();
  hits_.Stop();
}

std::optional<uint64_t> Game::BatchIn(const Frame& frame) const {
  // It was spawned first.
  if (frame.characters.empty() || frame.characters.front()->id != probe_) return std::nullopt;
  return std::max<int64_t>(std::llround(frame.characters.front()->placement.position.y - kProbeHeight), 0);
}

absl::Status Game::Spawn(std::span<const size_t> places) {
  std::vector<NewCharacter> wanted;
  wanted.reserve(places.size());
  for (const size_t place : places)
    wanted.push_back({.graph = graph_, .placement = {site_.HomeOf(place)}, .applies_root_motion = false});
  const auto spawned = site_.control.Spawn(site_.world, wanted);
  for (size_t i = 0; i < places.size(); ++i) {
    players_[places[i]] = {spawned.ok() ? (*spawned)[i].value_or(0) : 0,
                           Now() + improviser_.Between(0, kSecondsToDecide)};
  }
  return FirstFailure(spawned);
}

absl::Status Game::Despawn(std::span<const CharacterId> ids) const {
  return ids.empty() ? absl::OkStatus() : FirstFailure(site_.control.Despawn(site_.world, ids));
}

absl::Status Game::Resize() {
  const size_t wanted = site_.Ramped(site_.scenario.characters);
  std::vector<CharacterId> leavers;
  for (; players_.size() > wanted; players_.pop_back()) {
    if (players_.back().id != 0) leavers.push_back(players_.back().id);
  }
  POSECAST_TRY(Despawn(leavers));
  while (players_.size() < wanted) {
    std::vector<size_t> places(std::min(wanted - players_.size(), kLargestSpawn));
    std::iota(places.begin(), places.end(), players_.size());
    players_.resize(players_.size() + places.size());
    POSECAST_TRY(Spawn(places));
  }
  size_ = players_.size();
  return absl::OkStatus();
}

absl::Status Game::Churn(size_t count) {
  std::vector<size_t> places;
  std::vector<CharacterId> leavers;
  while (places.size() < std::min({count, players_.size(), kLargestSpawn})) {
    places.push_back(next_replaced_++ % players_.size());
    if (const CharacterId id = players_[places.back()].id; id != 0) leavers.push_back(id);
  }
  absl::Status despawned = Despawn(leavers);
  if (!places.empty()) POSECAST_TRY(Spawn(places));
  return despawned;
}

// Floats ease towards what the improviser decides, as sticks do.
void Game::Steer(size_t place, double now, CharacterCommands& out) {
  Player& player = players_[place];
  out.character = player.id;
  out.commands.clear();
  if (now >= player.decides_at) {
    player.decides_at = now + kSecondsToDecide;
    size_t floats = 0;
    for (Command& command : improviser_.Decide()) {
      const auto& [name, value] = std::get<SetParameter>(command);
      const auto* goal = std::get_if<double>(&value);
      if (goal == nullptr) {
        out.commands.push_back(std::move(command));
      } else if (++floats > player.sticks.size()) {
        player.sticks.push_back({name, *goal, *goal});
      } else {
        player.sticks[floats - 1].goal = *goal;
      }
    }
  }
  const double ease = std::min(3 / site_.scenario.command_rate, 1.0);
  for (Stick& stick : player.sticks)
    out.commands.emplace_back(SetParameter{stick.name, stick.value += ease * (stick.goal - stick.value)});
  const glm::dquat facing = glm::angleAxis(kRadiansASecond * now + static_cast<double>(place), glm::dvec3(0, 1, 0));
  out.commands.emplace_back(Place{{site_.HomeOf(place) - facing * glm::dvec3(kCircleMetres, 0, 0), facing}});
}

void Game::Time(const Beat::Turn& turn, Measure measure, absl::FunctionRef<absl::Status()> call) {
  site_.tally.Add(Measure::kUnsentCalls, 1, turn.skipped);
  site_.tally.Add(Measure::kUnsentCalls, 0);
  site_.tally.Add(Measure::kGeneratorLag, Now() - turn.free_at);
  std::atomic<double>& due = measure == Measure::kHitTime ? hit_due_ : command_due_;
  due = turn.due;
  if (site_.tally.Check(call())) site_.tally.Add(measure, Now() - turn.due);
  due = 0;
}

void Game::CountOverdue() const {
  for (const auto& [measure, due] :
       {std::pair(Measure::kCallTime, command_due_.load()), {Measure::kHitTime, hit_due_.load()}}) {
    const double waited = due > 0 ? Now() - due : 0;
    for (int turn = 0; (turn + 1) / batch_rate_ < waited; ++turn) site_.tally.Add(measure, waited - turn / batch_rate_);
  }
}

void Game::SendBatch(const Beat::Turn& turn) {
  const Scenario& scenario = site_.scenario;
  const size_t count = std::min(
      steering_.Take(static_cast<double>(players_.size()) * scenario.command_rate / batch_rate_), players_.size());
  batch_.resize(1 + count);
  batch_[0] = {probe_, {Place{{{0, kProbeHeight + static_cast<double>(turn.number), 0}}}}};
  for (size_t i = 1; i <= count; ++i) Steer(next_steered_++ % players_.size(), turn.due, batch_[i]);
  std::erase_if(batch_, [](const CharacterCommands& entry) { return entry.character == 0; });
  Time(turn, Measure::kCallTime, [this] { return FirstFailure(site_.control.Send(site_.world, batch_)); });
  site_.tally.Check(Resize());
  site_.tally.Check(Churn(churn_.Take(scenario.churn / batch_rate_)));
}

// From someone's eyes, level and in any direction, as of up to 0.2 s ago.
void Game::Shoot(const Beat::Turn& turn) {
  const auto between = [this](double least, double most) { return std::uniform_real_distribution(least, most)(aim_); };
  const double furthest_back = std::min(0.2, static_cast<double>(turn.number) / batch_rate_ / 2);
  std::vector<HitQuery> queries(shots_.Take(site_.scenario.hit_rate / batch_rate_));
  for (HitQuery& query : queries) {
    const double angle = between(0, 2 * std::numbers::pi);
    const glm::dvec3 eyes = site_.HomeOf(aim_() % std::max<size_t>(size_, 1)) + glm::dvec3(0, 1.5, 0);
    query = {Ray{eyes, {std::sin(angle), 0, std::cos(angle)}, 100}, SecondsAgo{between(0, furthest_back)}};
  }
  if (queries.empty()) return;
  Time(turn, Measure::kHitTime, [&] {
    absl::Status status = FirstFailure(site_.control.FindHits(site_.world, queries));
    // A world that is new, or has just come back, has little history.
    return absl::IsOutOfRange(status) ? absl::OkStatus() : status;
  });
}

}  // namespace posecast::loadtest
