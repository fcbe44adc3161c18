// Turns the frames of a stream into a smooth scene. It knows no transport, and has no thread or clock of its own.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "posecast/playback/clock.h"
#include "posecast/playback/early_poses.h"
#include "posecast/playback/handlers.h"
#include "posecast/playback/scene.h"
#include "posecast/wire/frame.h"

namespace posecast {

// How well frames are keeping up with playback.
struct PlaybackStatistics {
  double delay_seconds = 0;   // The delay that playback aims for, on top of the network's.
  double jitter_seconds = 0;  // How much the arrival times of recent frames have varied.
  // The time from what is shown to the newest frame. It is negative while playback extrapolates.
  double buffered_seconds = 0;
  uint64_t starved_advances = 0;  // How many advances ran out of frames.
};

// Buffers frames, and interpolates a scene between them. It shows a time a little behind the newest frame, so that
// there is a frame on either side of that time. The time never runs backwards; when frames stop, playback extrapolates
// briefly, and then waits. One thread at a time may use a Playback.
class Playback {
 public:
  // The access that a Prediction has to a scene while that is being advanced. It may change in any release.
  class Editor {
   public:
    // The events that the stream has brought for a character, and that the scene has not reached yet.
    struct TakenEvents {
      std::vector<Event> events;
      // Whether the character's windows are about to be ended, as when it leaves the view. Later events are not taken.
      bool is_interrupted = false;
    };

    // Returns the scene, whose characters are as the stream shows them.
    const Scene& scene() const { return playback_.scene_; }
    const PlaybackClock& clock() const { return playback_.clock_; }
    double tick_rate() const { return playback_.tick_rate_; }
    // Returns the tick of the newest frame, and the owned states in it.
    uint64_t newest_tick() const { return playback_.frames_.back().tick; }
    std::span<const OwnedState> owned() const { return playback_.owned_; }

    TakenEvents TakeEventsOf(CharacterId id);
    // Shows `frame` in place of the character of its id, which must be in the scene. A predicted character has a
    // `moment` of its own.
    void Replace(const std::shared_ptr<const CharacterFrame>& frame, const std::optional<Moment>& moment);
    // These two add an event to the scene's events, or to its retractions.
    void Fire(Event event);
    void Retract(Event event) { playback_.scene_.retracted_.push_back(std::move(event)); }

   private:
    friend class Playback;
    explicit Editor(Playback& playback) : playback_(playback) {}

    Playback& playback_;
  };
  // A function that changes the scene on each advance, before the handlers run. `seconds` is the time that has passed.
  using Overlay = std::function<void(Editor& editor, double seconds)>;

  explicit Playback(const PlaybackOptions& options = {}) : options_(options), clock_(options) {}

  // Returns the event callbacks that Advance runs, so that the caller can add to them.
  Handlers& handlers() { return handlers_; }

  void SetOverlay(Overlay overlay) { overlay_ = std::move(overlay); }

  // Adds a decoded frame. One that is older than the last frame of its world is ignored. `age` is how many seconds the
  // frame will have waited by the next Advance.
  void Add(Frame frame, double age = 0);
  // Replaces the poses that are ahead of the last frame (see FrameDecoder::TakeEarlyPoses). Add() drops them.
  void SetEarlyPoses(std::vector<std::shared_ptr<const CharacterFrame>> poses);
  // Says that no more frames will come. Once the last one has been shown, the open windows end.
  void End() {
    pending_.push_back({.due = frames_.empty() ? 0 : static_cast<double>(frames_.back().tick), .ends_windows = true});
  }

  // Advances the scene by `seconds`, the time since the last call, and runs the handlers. The scene is valid until the
  // next call.
  const Scene& Advance(double seconds);
  // Jumps to the newest frame, with no delay or interpolation. It is for tools, and for stepped worlds.
  const Scene& SkipToNewest();

  // Returns the full state of each character that this subscriber owns (see ViewRule::owned), for prediction. The
  // states are from the newest frame, with no delay.
  std::span<const OwnedState> owned() const { return owned_; }

  const PlaybackStatistics& statistics() const { return statistics_; }

 private:
  // One character in one buffered frame.
  struct Sample {
    // Copies of `now->id` and `now->tick`, which save a CPU cache miss when samples are searched.
    CharacterId id;
    uint64_t tick;
    std::shared_ptr<const CharacterFrame> now;     // The character's newest update as of this frame.
    std::shared_ptr<const CharacterFrame> before;  // The update before `now`, or null.
  };

  // The characters of a frame that playback has not yet passed.
  struct BufferedFrame {
    // Returns null if character `id` is not in this frame.
    const Sample* Find(CharacterId id) const;

    uint64_t tick;
    std::optional<uint64_t> tick_before;  // The tick of the frame before this one.
    std::vector<Sample> characters;       // Sorted by id.
  };

  // Something that happens when the scene reaches a time: an event, a notice of missed ticks, or the end of open
  // windows.
  struct ScheduledItem {
    double due;  // The time, in ticks.
    std::optional<Event> event;
    std::optional<MissedTicks> missed;
    bool ends_windows = false;
    CharacterId only_character = 0;  // The character whose windows end, or 0 for all characters.
  };

  // The characters that a frame adds to the view and removes from it, each sorted by id.
  struct ViewChanges {
    std::vector<CharacterId> entered;
    std::vector<CharacterId> left;  // One that was loading counts too, since it may have open windows.
  };

  // Drops the buffered frames of a world that has been replaced, and makes all its scheduled items due immediately.
  void StartNewWorld();
  // Moves the characters of `frame` into `frames_`, and returns which have entered and left the view.
  ViewChanges Buffer(Frame& frame);
  // Adds the newest frame's events to `pending_`. `entered` lists the characters that are new in that frame.
  void Schedule(std::vector<Event> events, std::span<const CharacterId> entered);
  // Updates the scene to show `tick`, which may lie between two ticks, and runs the handlers. `seconds` is the time
  // since the last call.
  const Scene& Show(double tick, double seconds);
  // Returns whether a hit query could mix these two ticks. If it could not, they are not mixed on screen either.
  bool CanSpan(uint64_t from, uint64_t to) const;
  // Drops the frames that `tick` has passed.
  void DropFramesBefore(double tick);
  // Returns the two ticks that the scene as a whole mixes in order to show `tick`.
  Moment MomentAt(double tick) const;
  // Updates the scene's characters, and its lists of those that entered and left, to show `tick`.
  void ShowCharacters(double tick);
  // Puts a character that follows another on its parent's socket, after placing that parent. `depth` counts the
  // recursion.
  void PlaceFollower(Character& character, int depth);
  // Sets `character` to show `tick`, by choosing the two updates to interpolate between or extrapolate from.
  void ShowCharacter(const Sample& sample, double tick, Character& character) const;
  // Applies `pending`, which is now due, to the scene's events, windows and missed ticks. `tick` is the time shown.
  void Deliver(ScheduledItem pending, double tick);
  // Opens or closes one of the scene's windows, if the event is a begin or an end. `age` is the seconds since the
  // event.
  void TrackWindow(const Event& event, double age);

  PlaybackOptions options_;
  PlaybackClock clock_;
  Handlers handlers_;
  Overlay overlay_;
  PlaybackStatistics statistics_;

  uint64_t world_id_ = 0;
  bool has_new_world_ = false;  // Whether the world has been replaced since the last Show.
  double tick_rate_ = 0;
  double spacing_ticks_ = 0;       // The longest time between two updates of any character.
  uint64_t max_moment_ticks_ = 0;  // The newest frame's.
  // The buffered frames, oldest first. The front one is the latest frame at or before the shown tick.
  std::deque<BufferedFrame> frames_;
  EarlyPoses early_;
  std::deque<ScheduledItem> pending_;  // In the order in which they happen.
  double shown_tick_ = 0;
  double jumped_to_ = 0;  // The end of the last gap that was too wide to mix. The clock may round to just before it.
  Scene scene_;
  std::vector<OwnedState> owned_;
  std::vector<CharacterId> loading_;  // The newest frame's Frame::loading.
};

}  // namespace posecast
