#include "posecast/loadtest/load/simulated_client.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"

namespace posecast::loadtest {
namespace {

constexpr double kViewMetres = 10'000;  // The radius of each client's interest.
// How many poses all of a world's clients sample in a second, together.
constexpr double kPoseSamplesASecond = 10;

// Returns whether `index` is selected, when the fraction `share` of all indices is selected at even spacing.
bool IsEvenlySelected(size_t index, double share) {
  return std::floor(static_cast<double>(index + 1) * share) > std::floor(static_cast<double>(index) * share);
}

}  // namespace

SimulatedClient::SimulatedClient(const WorldContext& context, const SimulatedGame& game, WorldVerifier& verifier,
                                 size_t index)
    : context_(context),
      game_(game),
      verifier_(verifier),
      index_(index),
      is_slow_(IsEvenlySelected(index, context.scenario.slow_readers)),
      random_(context.seed * 7919 + index) {}

absl::Status SimulatedClient::Join() {
  const Scenario& scenario = context_.scenario;
  const Interest interest{.characters = {{game_.probe()}},
                          .radius = kViewMetres,
                          .nearest = static_cast<uint32_t>(scenario.visible),
                          .centre = context_.HomeOf(random_() % scenario.characters)};
  // A server limits a viewer's calls by its name, across all worlds, so a viewer's name includes its world's.
  const std::string name =
      fmt::format("{}client-{}", scenario.token_key != nullptr ? context_.world + '-' : "", index_ + 1);
  POSECAST_ASSIGN(const Credentials credentials, context_.CredentialsOf(name));
  const StreamOptions options{.world = context_.world,
                              .interest = interest,
                              .encoding = scenario.encoding,
                              .name = name,
                              .credentials = credentials,
                              .on_frame = [this](const Frame& frame) { OnFrame(frame); }};
  POSECAST_ASSIGN(stream_, Subscribe(context_.stream_address, WithTransport(scenario.transport, options)));
  return absl::OkStatus();
}

bool SimulatedClient::Advance() {
  if (!stream_) return false;
  const double now = Now();
  stream_->Advance(now - std::exchange(advanced_at_, now));
  if (now - counted_at_ >= 1) {
    const StreamStatistics statistics = stream_->statistics();
    if (context_.scenario.transport == StreamTransport::kUdp)
      context_.recorder.Add(Metric::kUdpFallbacks, statistics.delivery == Delivery::kDatagrams ? 0 : 1);
    const uint64_t bytes = statistics.bytes;
    const auto new_bytes = static_cast<double>(bytes - std::exchange(counted_bytes_, bytes));
    const double seconds = now - std::exchange(counted_at_, now);
    if (!is_slow_) context_.recorder.Add(Metric::kClientBytes, new_bytes / seconds);
  }
  return context_.recorder.Check(stream_->status());
}

void SimulatedClient::Disconnect() {
  if (!stream_ || disconnected_at_ != 0) return;
  stream_->Reconnect();
  disconnected_at_ = Now();
}

void SimulatedClient::OnFrame(const Frame& frame) {
  const double now = Now();
  if (world_id_ && world_id_ != frame.world_id)
    context_.recorder.Check(absl::DataLossError("a world came back as a new one, without its clients' events"));
  if (world_id_ == frame.world_id) {
    const bool is_timed = !IsFirstSinceDisconnect(now) && !is_slow_;
    if (is_timed) TimeFrame(frame, now);
    verifier_.Add(ReceivedEvents::Of(frame, tick_, ids_), is_timed ? std::optional(now) : std::nullopt);
  }
  SamplePose(frame, now);
  world_id_ = frame.world_id;
  tick_ = frame.tick;
  decoded_at_ = now;
  batch_ = game_.BatchIn(frame);
  ids_ = IdsInView(frame);
  if (is_slow_) std::this_thread::sleep_for(std::chrono::duration<double>(2 / frame.tick_rate));
}

bool SimulatedClient::IsFirstSinceDisconnect(double now) {
  // A frame that was on its way may still arrive just after the disconnect. No new connection is made this quickly.
  constexpr double kSoonestReconnection = 0.02;
  const double since = disconnected_at_;
  if (since == 0 || now < since + kSoonestReconnection) return false;
  disconnected_at_ = 0;
  if (!is_slow_) context_.recorder.Add(Metric::kReconnectTime, now - since);
  return true;
}

void SimulatedClient::TimeFrame(const Frame& frame, double now) {
  context_.recorder.Add(Metric::kFrameGap, now - decoded_at_);
  context_.recorder.Add(Metric::kDroppedFrames, 0);
  if (frame.tick > tick_) context_.recorder.Add(Metric::kDroppedFrames, 1, frame.tick - tick_ - 1);
  const std::optional<uint64_t> batch = game_.BatchIn(frame);
  if (!batch || !batch_) return;
  for (uint64_t shown = *batch_ + 1; shown <= *batch; ++shown)
    context_.recorder.Add(Metric::kCommandDelay, now - game_.DueTimeOf(shown));
}

void SimulatedClient::SamplePose(const Frame& frame, double now) {
  if (now < next_sample_at_ || frame.characters.empty()) return;
  const std::shared_ptr<const CharacterFrame>& character = frame.characters[random_() % frame.characters.size()];
  if (!CanComparePose(frame, *character)) return;
  verifier_.Add(character);
  next_sample_at_ = now + std::max(context_.scenario.subscribers / kPoseSamplesASecond, 0.5);
}

}  // namespace posecast::loadtest
