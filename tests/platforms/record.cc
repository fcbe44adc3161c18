// Runs a real world, a relay and a player on a simulated clock, and records all that the player is given.
//
//   record_platforms ASSETS poses|recipes|predicted STEM
//
// It writes the recording to STEM.recording, and this player's transcript to STEM.transcript. STEM.server has the
// world's own events and hashes, in the transcript's format.

#include <array>
#include <cstdio>
#include <deque>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "platforms/replay.h"
#include "posecast/c/internal/inputs.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/stream/relay.h"
#include "posecast/world/world.h"

namespace posecast {
namespace {

// The clock counts steps of 1/150 s. The world ticks at 30 Hz, and the player draws at 50 Hz, 60 ms away from it.
constexpr double kStepSeconds = 1.0 / 150;
constexpr int kTickSteps = 5;
constexpr int kFrameSteps = 3;
constexpr int kLatencySteps = 9;
constexpr int kSteps = 8 * 150;

// On this tick the server makes the hero flinch, which the player cannot have predicted.
constexpr uint64_t kSurpriseTick = 170;

// What the hero's player presses, by the frame. The JSON commands make the library use Protobuf's reflection.
std::map<int, replay_input> Presses() {
  return {{60, {POSECAST_SET_FLOAT, 1.3, "forward"}},
          {80, {POSECAST_SET_FLOAT, -0.7, "sideways"}},
          {100, {POSECAST_JSON, 0, "", R"({"set": {"name": "forward", "value": 3.9}})"}},
          {130, {POSECAST_SET_TRIGGER, 0, "roll"}},
          {165, {POSECAST_SET_TRIGGER, 0, "swing"}},
          {200, {POSECAST_SET_FLOAT, 37.5, "pitch"}},
          {240, {POSECAST_JSON, 0, "", R"({"rate": 1.15})"}},
          {320, {POSECAST_SET_TRIGGER, 0, "jump"}},
          {360, {POSECAST_SET_FLOAT, -1.1, "forward"}}};
}

void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File Create(const std::string& path) {
  File file(std::fopen(path.c_str(), "wb"), std::fclose);
  if (file == nullptr) throw std::runtime_error("cannot write " + path);
  return file;
}

// A player whose every call is written to a recording.
class RecordedPlayer {
 public:
  explicit RecordedPlayer(const std::string& stem)
      : recording_(stem + ".recording", std::ios::binary), transcript_(Create(stem + ".transcript")) {}

  // Appends one record, and plays it.
  const replay& Run(uint32_t kind, std::string_view data = {}) {
    const replay_record header{kind, static_cast<uint32_t>(data.size())};
    std::string record(reinterpret_cast<const char*>(&header), sizeof header);
    record.append(data).resize((record.size() + 7) / 8 * 8);
    std::vector<uint64_t> aligned(record.size() / 8);
    record.copy(reinterpret_cast<char*>(aligned.data()), record.size());
    recording_ << record;
    if (replay_step(&replay_, aligned.data()) == 0) throw std::runtime_error(posecast_player_error());
    return replay_;
  }
  template <typename Plain>
  const replay& RunWith(uint32_t kind, const Plain& data) {
    return Run(kind, {reinterpret_cast<const char*>(&data), sizeof data});
  }

 private:
  std::ofstream recording_;
  File transcript_;
  replay_functions functions_{REPLAY_EACH_FUNCTION(REPLAY_LINKED)};
  replay replay_{&functions_, transcript_.get()};
};

// The game server, the player, and the network between them.
class Match {
 public:
  Match(const std::string& assets, const std::string& scenario, const std::string& stem)
      : folder_(GraphFolder::Load(assets).value()),
        world_(World::Create(folder_->catalog(), {.tick_rate = 30}, {.threads = CallersThread}).value()),
        player_(stem),
        server_log_(Create(stem + ".server")),
        predicts_(scenario == "predicted") {
    hero_ = world_.Spawn({.graph = "mannequin"}).value();
    Require(world_.Send(hero_, std::vector<Command>{Attach{"held", "pistol"}}));
    // The others stand at distances that put them in different tiers.
    for (const double x : {3.0, -20.0, 50.0})
      others_.push_back(world_.Spawn({.graph = "mannequin", .placement = {{x, 0, 1}}}).value());
    ViewRule view;
    if (predicts_) view.owned = {hero_};
    Require(broadcast_.SetView("player", view));
    Tick();
    player_.RunWith(REPLAY_OPEN, replay_open{scenario == "poses" ? POSECAST_POSES : POSECAST_RECIPES,
                                             scenario == "recipes" ? POSECAST_AXES_UNITY : POSECAST_AXES_POSECAST,
                                             predicts_ ? hero_ : 0});
  }

  void Play() {
    for (step_ = 1; step_ <= kSteps; ++step_) {
      for (; !in_flight_.empty() && in_flight_.front().first <= step_; in_flight_.pop_front())
        in_flight_.front().second();
      if (step_ % kTickSteps == 0) Tick();
      while (std::optional<std::string> message = relay_.TakeMessage())
        Transmit([this, bytes = *message] { player_.Run(REPLAY_RECEIVE, bytes); });
      if (step_ % kFrameSteps == 0) Draw(step_ / kFrameSteps);
    }
    player_.Run(REPLAY_CLOSE);
  }

 private:
  // Runs `arrive` once the network's latency has passed.
  void Transmit(std::function<void()> arrive) { in_flight_.emplace_back(step_ + kLatencySteps, std::move(arrive)); }

  void Set(CharacterId character, const std::string& name, const Value& value) {
    Require(world_.Send(character, std::vector<Command>{SetParameter{name, value}}));
  }

  void Tick() {
    const uint64_t tick = world_.tick() + 1;
    for (size_t i = 0; i < others_.size(); ++i) {
      const uint64_t own_tick = tick + 11 * i;
      if (own_tick % 40 == 0) Set(others_[i], "forward", static_cast<double>(own_tick / 40 % 4) * 1.7 - 1);
      if (own_tick % 55 == 0) Set(others_[i], "sideways", static_cast<double>(own_tick / 55 % 3) - 1);
      if (own_tick % 70 == 0) Set(others_[i], std::array{"roll", "swing", "jump"}[(own_tick / 70 + i) % 3], true);
    }
    if (tick == kSurpriseTick) Set(hero_, "hit", true);
    world_.Step();
    broadcast_.Publish();

    void* const log = server_log_.get();
    replay_begin(log, tick == kSurpriseTick ? "surprise" : "hash");
    replay_integer(log, tick);
    replay_integer(log, world_.Hash(hero_).value());
    for (const Event& event : world_.Report().events) {
      replay_begin(log, "event");
      replay_integer(log, event.tick);
      replay_integer(log, event.character);
      replay_text(log, event.name.c_str());
      replay_integer(log, static_cast<uint64_t>(event.phase));
    }
  }

  // Gives an input to the prediction, if there is one, and sends it to the game server.
  void Press(const replay_input& input) {
    const posecast_command command{sizeof command, static_cast<int32_t>(input.kind), hero_, input.name, input.text,
                                   input.number};
    std::vector<Command> commands = {c::Read(command, c::Axes::To(POSECAST_AXES_POSECAST).value()).value()};
    const uint64_t tick = predicts_ ? player_.RunWith(REPLAY_INPUT, input).input_tick : 0;
    if (predicts_) commands.emplace_back(MarkInput{tick});
    Transmit([this, commands, tick] { Require(world_.Send(hero_, commands, tick)); });
  }

  void Draw(int frame) {
    if (const auto press = presses_.find(frame); press != presses_.end()) Press(press->second);
    player_.RunWith(REPLAY_ADVANCE, kFrameSteps * kStepSeconds);
    while (true) {
      const posecast_bytes sent = player_.Run(REPLAY_SEND).sent;
      if (sent.size == 0) break;
      Transmit([this, bytes = std::string(static_cast<const char*>(sent.data), sent.size)] { relay_.Receive(bytes); });
    }
  }

  int step_ = 0;
  std::shared_ptr<const GraphFolder> folder_;
  World world_;
  ClipStore clips_;
  Broadcast broadcast_{world_, clips_, [this] { return step_ * kStepSeconds; }};
  Relay relay_{broadcast_, "player"};
  RecordedPlayer player_;
  File server_log_;
  bool predicts_;
  CharacterId hero_ = 0;
  std::vector<CharacterId> others_;
  std::map<int, replay_input> presses_ = Presses();
  std::deque<std::pair<int, std::function<void()>>> in_flight_;  // Each has the step on which it arrives.
};

}  // namespace
}  // namespace posecast

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: record_platforms ASSETS poses|recipes|predicted STEM");
  posecast::Match(argv[1], argv[2], argv[3]).Play();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
