#include "bench/timed_client.h"

#include <algorithm>
#include <future>
#include <utility>

#include "posecast/player/internal/client_session.h"
#include "posecast/stream/broadcast.h"

namespace posecast::bench {
namespace {

constexpr double kLingerSeconds = 1.5;  // A client plays on for this long, for the last events to reach it.

}  // namespace

void UpdateTimings::Add(const UpdateTimings& other) {
  gaps.insert(gaps.end(), other.gaps.begin(), other.gaps.end());
  behind.insert(behind.end(), other.behind.begin(), other.behind.end());
  oldest_frame = std::max(oldest_frame, other.oldest_frame);
  drawn += other.drawn;
  frozen += other.frozen;
  tiers += other.tiers;
}

double UpdateTimings::StallPercent() const {
  const auto stalls = std::ranges::count_if(gaps, [](double gap) { return gap > 0.1; });
  return 100 * static_cast<double>(stalls) / static_cast<double>(gaps.size());
}

double Quantile(std::vector<double> values, double below) {
  const auto nth = values.begin() + static_cast<ptrdiff_t>(below * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

TimedClient::TimedClient(std::unique_ptr<Link> link, double start)
    : link_(std::move(link)),
      player_({.world = "match", .reconnect_seconds = 0, .delivery = link_->delivery()}),
      start_(start) {}

absl::Status TimedClient::Exchange(double seconds) {
  player_.SetTime(Broadcast::SteadyClock());
  player_.Poll();
  POSECAST_TRY(player_.status());
  if (!link_->is_sending()) {
    if (std::optional<std::string> message = player_.TakeMessage()) link_->Send(*std::move(message));
    seconds = player_.session().SecondsUntilDue(seconds);
  }
  POSECAST_ASSIGN(const std::optional<std::string> message, link_->Receive(seconds));
  player_.SetTime(Broadcast::SteadyClock());
  if (message) player_.Receive(*message);
  return absl::OkStatus();
}

absl::Status TimedClient::Join() {
  while (!player_.session().has_complete_frame()) POSECAST_TRY(Exchange(0.1));
  return absl::OkStatus();
}

void TimedClient::TakeArrivals(double now) {
  const auto note = [&](const EarlyPoses::Pose& pose) {
    Update& newest = newest_[pose->id];
    if (pose->tick <= newest.tick) return;
    if (is_measuring_) timings_.gaps.push_back(now - newest.time);
    newest = {pose->tick, now};
  };
  auto [frames, early_poses] = player_.session().TakeArrivals();
  for (auto& [frame, age] : frames) {
    std::ranges::for_each(frame.characters, note);
    if (is_measuring_)
      timings_.oldest_frame = std::max(timings_.oldest_frame, now - Stopwatch::TimeOf(static_cast<double>(frame.tick)));
    undrawn_.emplace_back(std::move(frame), now);
  }
  if (!early_poses) return;
  std::ranges::for_each(*early_poses, note);
  early_poses_ = std::move(early_poses);
}

absl::Status TimedClient::Draw(double now) {
  Playback& playback = player_.playback();
  for (auto& [frame, arrived_at] : std::exchange(undrawn_, {})) playback.Add(std::move(frame), now - arrived_at);
  if (auto poses = std::exchange(early_poses_, std::nullopt)) playback.SetEarlyPoses(*std::move(poses));
  const double shown_before = shown_tick_;
  const Scene& scene = playback.Advance(now - std::exchange(drawn_at_, now));
  shown_tick_ = scene.moment().tick();
  if (shown_tick_ < shown_before - 1e-9) return absl::InternalError("a client's time ran backwards");
  for (const Event& event : scene.events()) events_.Add(event);
  if (!is_measuring_) return absl::OkStatus();

  timings_.behind.push_back(now - Stopwatch::TimeOf(shown_tick_));
  for (const Character& character : scene.characters()) {
    ++timings_.drawn;
    timings_.frozen += character.moment().tick() <= shown_before + 1e-9 ? 1 : 0;
    timings_.tiers += character.tier();
  }
  return absl::OkStatus();
}

absl::Status TimedClient::Play(const Stopwatch& watch, double end) {
  while (watch.now() < end + kLingerSeconds) {
    POSECAST_TRY(Exchange(std::max(drawn_at_ + kPictureSeconds - watch.now(), 0.0)));
    const double now = watch.now();
    is_measuring_ = now >= start_ && now < end;
    TakeArrivals(now);
    if (now >= drawn_at_ + kPictureSeconds) POSECAST_TRY(Draw(now));
  }
  return absl::OkStatus();
}

absl::Status PlayTogether(TwinnedWorld& world, std::span<TimedClient* const> clients, double end,
                          const std::function<void(double time)>& on_tick) {
  std::vector<std::future<absl::Status>> players;
  for (TimedClient* client : clients) players.push_back(std::async(std::launch::async, &TimedClient::Join, client));
  for (std::future<absl::Status>& player : players) POSECAST_TRY(player.get());

  const Stopwatch watch;
  for (size_t i = 0; i < clients.size(); ++i)
    players[i] = std::async(std::launch::async, &TimedClient::Play, clients[i], watch, end);
  for (double time = 0; time < end;) {
    time = Stopwatch::TimeOf(static_cast<double>(world.tick() + 1));
    watch.SleepUntil(time);
    POSECAST_TRY(world.Step());
    on_tick(time);
  }
  for (size_t i = 0; i < clients.size(); ++i) {
    POSECAST_TRY(players[i].get());
    if (clients[i]->events() == world.events()) continue;
    return absl::InternalError(
        fmt::format("a client's {} events are not the server's {}", clients[i]->events().count, world.events().count));
  }
  return absl::OkStatus();
}

}  // namespace posecast::bench
