#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "posecast/playback/clock.h"
#include "posecast/playback/handlers.h"
#include "posecast/playback/scene.h"
#include "posecast/wire/frame.h"

namespace posecast {

struct PlaybackStatistics {
  double delay_seconds = 0;  // That it aims for, on top of the network's.
  double jitter_seconds = 0;
  double buffered_seconds = 0;    // From what is shown to the newest frame. Below 0 it is extrapolating.
  uint64_t starved_advances = 0;  // Those that ran out of frames.
};

// Frames in, an interpolated scene out. It shows a time a little behind the newest frame, so that there is a frame on
// either side of it. That time never runs backwards; when frames stop it goes on a little, and then waits.
class Playback {
 public:
  explicit Playback(const PlaybackOptions& options = {}) : options_(options), clock_(options) {}

  Handlers& handlers() { return handlers_; }

  // One that is older than the last of its world is ignored. `age` is how long it will have been here at the next
  // Advance, in seconds.
  void Add(Frame frame, double age = 0);
  // No more frames will come: once the last has been shown, the open windows end.
  void End() {
    pending_.push_back({.due = frames_.empty() ? 0 : static_cast<double>(frames_.back().tick), .ends_windows = true});
  }

  // Moves the scene on by the time since the last call.
  const Scene& Advance(double seconds);
  // Shows the newest frame as it is: for tools, and for worlds that are stepped.
  const Scene& SkipToNewest();

  // From the newest frame, with no delay: the characters that the game server has made this subscriber the owner of.
  std::span<const OwnedState> owned() const { return owned_; }

  const PlaybackStatistics& statistics() const { return statistics_; }

 private:
  struct Sample {
    // Those of `now`, which has left the cache by the time that they are searched.
    CharacterId id;
    uint64_t tick;
    std::shared_ptr<const CharacterFrame> now;
    std::shared_ptr<const CharacterFrame> before;  // Its update before that one, or null.
  };

  struct Buffered {
    const Sample* Find(CharacterId id) const;

    uint64_t tick;
    std::optional<uint64_t> tick_before;
    std::vector<Sample> characters;  // By id.
  };

  // What happens when the scene reaches a time.
  struct Pending {
    double due;  // In ticks.
    std::optional<Event> event;
    std::optional<MissedTicks> missed;
    bool ends_windows = false;
    CharacterId only_of = 0;
  };

  void StartNewWorld();
  // These are by id.
  struct Changes {
    std::vector<CharacterId> entered;
    std::vector<CharacterId> left;
  };

  // Takes its characters.
  Changes Buffer(Frame& frame);
  void Schedule(std::vector<Event> events, std::span<const CharacterId> entered);
  const Scene& Show(double tick);
  void ShowCharacters(double tick);
  void PlaceFollower(Character& character, int depth);
  void ShowCharacter(const Sample& sample, double tick, Character& character) const;
  void Reach(Pending pending, double tick);
  void TrackWindow(const Event& event, double age);

  PlaybackOptions options_;
  PlaybackClock clock_;
  Handlers handlers_;
  PlaybackStatistics statistics_;

  uint64_t world_id_ = 0;
  bool has_new_world_ = false;
  double tick_rate_ = 0;
  double spacing_ticks_ = 0;
  std::deque<Buffered> frames_;  // The first is the last one at or before the shown tick.
  std::deque<Pending> pending_;  // In order.
  double shown_tick_ = 0;
  Scene scene_;
  std::vector<OwnedState> owned_;
};

}  // namespace posecast
