#include "posecast/playback/playback.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace posecast {
namespace {

// The clock is steered towards the delay by running up to this much fast or slow, which the eye does not notice.
constexpr double kMostSteering = 0.1;
// Further behind than this, it jumps.
constexpr double kMostLagSeconds = 0.5;

}  // namespace

void Playback::Add(Frame frame) {
  if (frames_.empty()) {
    shown_tick_ = static_cast<double>(frame.tick);
  } else if (frame.tick <= frames_.back().tick) {
    return;
  }
  std::ranges::move(frame.events, std::back_inserter(events_));
  frame.events.clear();
  frames_.push_back(std::move(frame));
}

const Scene& Playback::Advance(double seconds) {
  if (frames_.empty()) return scene_;
  const double rate = frames_.back().tick_rate;
  const auto newest = static_cast<double>(frames_.back().tick);
  const double delay = std::max(delay_seconds_ * rate, 2.0);
  const double step = seconds > 0 ? seconds * rate : 0;

  const double lag = newest - delay - (shown_tick_ + step);
  if (lag > std::max(kMostLagSeconds * rate, delay)) return Show(newest - delay);
  const double steering = std::clamp(kMostSteering * lag / delay, -kMostSteering, kMostSteering);
  return Show(std::min(shown_tick_ + step * (1 + steering), newest));
}

const Scene& Playback::SkipToNewest() {
  return frames_.empty() ? scene_ : Show(static_cast<double>(frames_.back().tick));
}

const Scene& Playback::Show(double tick) {
  shown_tick_ = tick;
  while (frames_.size() > 1 && static_cast<double>(frames_[1].tick) <= tick) frames_.pop_front();
  const Frame& from = frames_.front();
  const double past = tick - static_cast<double>(from.tick);
  const Frame& to = past > 0 && frames_.size() > 1 ? frames_[1] : from;
  const double fraction = &to == &from ? 0 : past / static_cast<double>(to.tick - from.tick);
  scene_.moment_ = {from.tick, to.tick, fraction};

  // A character shows from the first frame that has it, and holds still until the first that does not.
  scene_.characters_.resize(from.characters.size());
  auto later = to.characters.begin();
  for (size_t i = 0; i < from.characters.size(); ++i) {
    const CharacterFrame& earlier = from.characters[i];
    while (later != to.characters.end() && later->id < earlier.id) ++later;
    const bool stays = later != to.characters.end() && later->id == earlier.id && later->rig == earlier.rig;
    scene_.characters_[i].Show(earlier, stays ? *later : earlier, fraction);
  }

  scene_.events_.clear();
  for (; !events_.empty() && static_cast<double>(events_.front().tick) <= tick; events_.pop_front()) {
    scene_.events_.push_back(std::move(events_.front()));
  }
  return scene_;
}

}  // namespace posecast
