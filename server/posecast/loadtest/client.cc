#include "posecast/loadtest/client.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"

namespace posecast::loadtest {
namespace {

constexpr double kViewMetres = 10'000;
// Of all a world's clients together.
constexpr double kPoseSamplesASecond = 10;
// Past this, tiers leave joints out.
constexpr uint32_t kLastWholeTier = 2;

// Spreads a share evenly over 0, 1, 2...
bool IsAmong(size_t number, double share) {
  return std::floor(static_cast<double>(number + 1) * share) > std::floor(static_cast<double>(number) * share);
}

}  // namespace

Client::Client(const Site& site, const Game& game, Inspector& inspector, size_t number)
    : site_(site),
      game_(game),
      inspector_(inspector),
      number_(number),
      is_slow_(IsAmong(number, site.scenario.slow_readers)),
      random_(site.seed * 7919 + number) {}

absl::Status Client::Join() {
  const Scenario& scenario = site_.scenario;
  const Interest interest{.characters = {{game_.probe()}},
                          .radius = kViewMetres,
                          .nearest = static_cast<uint32_t>(scenario.visible),
                          .centre = site_.HomeOf(random_() % scenario.characters)};
  // A server counts a viewer's calls by its name, in all worlds together.
  const std::string name =
      fmt::format("{}client-{}", scenario.token_key != nullptr ? site_.world + '-' : "", number_ + 1);
  POSECAST_ASSIGN(const Credentials credentials, site_.CredentialsOf(name));
  POSECAST_ASSIGN(stream_, Subscribe(site_.address, {.world = site_.world,
                                                     .interest = interest,
                                                     .encoding = scenario.encoding,
                                                     .name = name,
                                                     .credentials = credentials,
                                                     .on_frame = [this](const Frame& frame) { OnFrame(frame); }}));
  return absl::OkStatus();
}

bool Client::Advance() {
  if (!stream_) return false;
  const double now = Now();
  stream_->Advance(now - std::exchange(advanced_at_, now));
  if (now - counted_at_ >= 1) {
    const uint64_t bytes = stream_->statistics().bytes;
    const auto more = static_cast<double>(bytes - std::exchange(counted_bytes_, bytes));
    const double seconds = now - std::exchange(counted_at_, now);
    if (!is_slow_) site_.tally.Add(Measure::kClientBytes, more / seconds);
  }
  return site_.tally.Check(stream_->status());
}

void Client::Disconnect() {
  if (!stream_ || disconnected_at_ != 0) return;
  stream_->Reconnect();
  disconnected_at_ = Now();
}

void Client::OnFrame(const Frame& frame) {
  const double now = Now();
  if (world_id_ && world_id_ != frame.world_id)
    site_.tally.Check(absl::DataLossError("a world came back as a new one, without its clients' events"));
  if (world_id_ == frame.world_id) {
    const bool is_timed = !is_slow_ && !IsFirstSinceDisconnect(now);
    if (is_timed) TimeFrame(frame, now);
    inspector_.Add(Sighting::Of(frame, tick_, ids_), is_timed ? std::optional(now) : std::nullopt);
  }
  SamplePose(frame, now);
  world_id_ = frame.world_id;
  tick_ = frame.tick;
  decoded_at_ = now;
  batch_ = game_.BatchIn(frame);
  ids_.resize(frame.characters.size());
  std::ranges::transform(frame.characters, ids_.begin(), &CharacterFrame::id);
  if (is_slow_) std::this_thread::sleep_for(std::chrono::duration<double>(2 / frame.tick_rate));
}

bool Client::IsFirstSinceDisconnect(double now) {
  // A frame that was on its way may still come straight after it, and no new connection is made so soon.
  constexpr double kSoonestReconnection = 0.02;
  const double since = disconnected_at_;
  if (since == 0 || now < since + kSoonestReconnection) return false;
  disconnected_at_ = 0;
  site_.tally.Add(Measure::kReconnectTime, now - since);
  return true;
}

void Client::TimeFrame(const Frame& frame, double now) {
  site_.tally.Add(Measure::kFrameGap, now - decoded_at_);
  site_.tally.Add(Measure::kDroppedFrames, 0);
  if (frame.tick > tick_) site_.tally.Add(Measure::kDroppedFrames, 1, frame.tick - tick_ - 1);
  const std::optional<uint64_t> batch = game_.BatchIn(frame);
  if (!batch || !batch_) return;
  for (uint64_t shown = *batch_ + 1; shown <= *batch; ++shown)
    site_.tally.Add(Measure::kCommandDelay, now - game_.DueOf(shown));
}

void Client::SamplePose(const Frame& frame, double now) {
  if (now < samples_at_ || frame.characters.empty()) return;
  const std::shared_ptr<const CharacterFrame>& character = frame.characters[random_() % frame.characters.size()];
  if (character->tier > kLastWholeTier) return;
  inspector_.Add(character);
  samples_at_ = now + std::max(site_.scenario.subscribers / kPoseSamplesASecond, 0.5);
}

}  // namespace posecast::loadtest
