#include "posecast/playback/playback.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "posecast/base/assert.h"

namespace posecast {
namespace {

// A due time that has always been reached.
constexpr double kAtOnce = -std::numeric_limits<double>::infinity();

// Returns whether a character may be interpolated from frame `a` to frame `b`.
bool CanMix(const CharacterFrame& a, const CharacterFrame& b) {
  return a.rig->content_id == b.rig->content_id && a.pose.size() == b.pose.size() && a.teleports == b.teleports &&
         a.tick < b.tick;
}

// Returns the interpolation fraction of `tick`: 0 at `from`, and 1 at `to`.
double FractionBetween(uint64_t from, uint64_t to, double tick) {
  POSECAST_ASSERT(from < to);
  return (tick - static_cast<double>(from)) / static_cast<double>(to - from);
}

}  // namespace

const Playback::Sample* Playback::BufferedFrame::Find(CharacterId id) const {
  const auto found = std::ranges::lower_bound(characters, id, {}, &Sample::id);
  return found != characters.end() && found->id == id ? &*found : nullptr;
}

void Playback::Add(Frame frame, double age) {
  if (!frames_.empty() && frame.world_id != world_id_) StartNewWorld();
  if (!frames_.empty() && frame.tick < frames_.back().tick) return;
  world_id_ = frame.world_id;
  early_ = {};
  tick_rate_ = frame.tick_rate;
  max_moment_ticks_ = frame.max_moment_ticks;
  owned_ = std::move(frame.owned);
  clock_.Arrived(static_cast<double>(frame.tick) / tick_rate_, age);
  const auto [entered, left] = Buffer(frame);
  if (frame.missed)
    pending_.push_back({.due = static_cast<double>(frame.tick), .missed = frame.missed, .ends_windows = true});
  Schedule(std::move(frame.events), entered);
  // The server says nothing more of a character that it has hidden, so that character's windows are ended here.
  for (const CharacterId id : left)
    pending_.push_back({.due = static_cast<double>(frame.tick), .ends_windows = true, .only_character = id});
}

void Playback::SetEarlyPoses(std::vector<std::shared_ptr<const CharacterFrame>> poses) {
  if (frames_.empty()) return;
  std::erase_if(poses, [this](const EarlyPoses::Pose& pose) { return pose->tick <= frames_.back().tick; });
  early_ = EarlyPoses(std::move(poses));
  if (!early_.ticks().empty()) clock_.Reach(static_cast<double>(*early_.ticks().rbegin()) / tick_rate_);
}

void Playback::StartNewWorld() {
  for (ScheduledItem& pending : pending_) pending.due = kAtOnce;
  pending_.push_back({.due = kAtOnce, .ends_windows = true});
  frames_.clear();
  loading_.clear();
  jumped_to_ = 0;
  clock_ = PlaybackClock(options_);
  has_new_world_ = true;
}

Playback::ViewChanges Playback::Buffer(Frame& frame) {
  // A stream that resumes may start with the tick that the last one ended with.
  const BufferedFrame* last = frames_.empty() ? nullptr : &frames_.back();
  const bool replaces = last != nullptr && last->tick == frame.tick;
  BufferedFrame buffered{frame.tick};
  if (last != nullptr) buffered.tick_before = replaces ? last->tick_before : last->tick;

  uint32_t slowest = 1;
  buffered.characters.reserve(frame.characters.size());
  for (std::shared_ptr<const CharacterFrame>& character : frame.characters) {
    slowest = std::max(slowest, character->every);
    buffered.characters.push_back({character->id, character->tick, std::move(character)});
  }
  spacing_ticks_ = static_cast<double>(slowest) * frame.interval;

  ViewChanges changes;
  std::span<const Sample> earlier;
  if (last != nullptr) earlier = last->characters;
  for (Sample& sample : buffered.characters) {
    for (; !earlier.empty() && earlier.front().id < sample.id; earlier = earlier.subspan(1))
      changes.left.push_back(earlier.front().id);
    if (earlier.empty() || earlier.front().id != sample.id) {
      changes.entered.push_back(sample.id);
      continue;
    }
    sample.before = earlier.front().tick == sample.tick ? earlier.front().before : earlier.front().now;
    earlier = earlier.subspan(1);
  }
  std::ranges::transform(earlier, std::back_inserter(changes.left), &Sample::id);
  for (const CharacterId id : std::exchange(loading_, std::move(frame.loading))) {
    if (buffered.Find(id) == nullptr) changes.left.push_back(id);
  }
  std::erase_if(changes.left, [&](CharacterId id) { return std::ranges::binary_search(loading_, id); });
  (replaces ? frames_.back() : frames_.emplace_back()) = std::move(buffered);
  return changes;
}

// Each event is due at its own moment between two ticks. But one character's events keep their order, and wait until
// the character is shown.
void Playback::Schedule(std::vector<Event> events, std::span<const CharacterId> entered) {
  std::vector<ScheduledItem> scheduled;
  scheduled.reserve(events.size());
  CharacterId last = 0;
  for (Event& event : events) {
    double due = static_cast<double>(event.tick) - 1 + (event.fraction >= 0 && event.fraction < 1 ? event.fraction : 1);
    if (std::ranges::binary_search(entered, event.character)) due = static_cast<double>(frames_.back().tick);
    if (std::exchange(last, event.character) == event.character && !scheduled.empty())
      due = std::max(due, scheduled.back().due);
    scheduled.push_back({due, std::move(event)});
  }
  std::ranges::stable_sort(scheduled, {}, &ScheduledItem::due);
  std::ranges::move(scheduled, std::back_inserter(pending_));
}

const Scene& Playback::Advance(double seconds) {
  if (frames_.empty()) return scene_;
  double tick = std::max(clock_.Advance(seconds, spacing_ticks_ / tick_rate_) * tick_rate_, jumped_to_);
  DropFramesBefore(tick);
  if (const Moment moment = MomentAt(tick); moment.fraction > 0 && !CanSpan(moment.from_tick, moment.to_tick)) {
    tick = jumped_to_ = static_cast<double>(moment.to_tick);
    clock_.SkipTo(tick / tick_rate_);
  }
  statistics_.delay_seconds = clock_.delay();
  statistics_.jitter_seconds = clock_.jitter();
  const uint64_t newest = early_.ticks().empty() ? frames_.back().tick : *early_.ticks().rbegin();
  statistics_.buffered_seconds = (static_cast<double>(newest) - tick) / tick_rate_;
  statistics_.starved_advances += statistics_.buffered_seconds < 0 ? 1 : 0;
  return Show(std::max(tick, static_cast<double>(frames_.front().tick)), seconds);
}

const Scene& Playback::SkipToNewest() {
  if (frames_.empty()) return scene_;
  const auto newest = static_cast<double>(frames_.back().tick);
  clock_.SkipTo(newest / tick_rate_);
  early_ = {};
  return Show(newest, 0);
}

// A stream whose frames are always further apart than the limit must be interpolated all the same.
bool Playback::CanSpan(uint64_t from, uint64_t to) const {
  return to - from <= max_moment_ticks_ || spacing_ticks_ > static_cast<double>(max_moment_ticks_);
}

void Playback::DropFramesBefore(double tick) {
  while (frames_.size() > 1 && static_cast<double>(frames_[1].tick) <= tick) frames_.pop_front();
}

Moment Playback::MomentAt(double tick) const {
  uint64_t reached = frames_.front().tick;
  std::optional<uint64_t> before = frames_.front().tick_before;
  if (frames_.size() > 1) return {reached, frames_[1].tick, FractionBetween(reached, frames_[1].tick, tick)};
  for (const uint64_t next : early_.ticks()) {
    if (static_cast<double>(next) > tick) return {reached, next, FractionBetween(reached, next, tick)};
    before = std::exchange(reached, next);
  }
  if (!before || tick <= static_cast<double>(reached) || !CanSpan(*before, reached)) return {reached, reached};
  return {*before, reached, FractionBetween(*before, reached, tick)};
}

const Scene& Playback::Show(double tick, double seconds) {
  POSECAST_ASSERT(!frames_.empty());
  DropFramesBefore(tick);
  scene_.moment_ = MomentAt(tick);
  scene_.is_new_world_ = std::exchange(has_new_world_, false);
  ShowCharacters(tick);

  scene_.events_.clear();
  scene_.retracted_.clear();
  scene_.missed_.clear();
  for (Window& window : scene_.windows_) window.seconds += std::max(tick - shown_tick_, 0.0) / tick_rate_;
  if (Editor editor(*this); overlay_) overlay_(editor, seconds > 0 ? seconds : 0);
  for (Character& character : scene_.characters_) PlaceFollower(character, 0);
  for (; !pending_.empty() && pending_.front().due <= tick; pending_.pop_front())
    Deliver(std::move(pending_.front()), tick);
  shown_tick_ = tick;
  handlers_.Dispatch(scene_);
  return scene_;
}

// A character is shown from the first frame that has it, until the first frame that does not.
void Playback::ShowCharacters(double tick) {
  const BufferedFrame& reached = frames_.front();
  scene_.entered_.clear();
  scene_.left_.clear();
  for (const Character& character : scene_.characters_) {
    if (scene_.is_new_world_ || reached.Find(character.id()) == nullptr) scene_.left_.push_back(character.id());
  }
  for (const Sample& sample : reached.characters) {
    if (scene_.is_new_world_ || scene_.Find(sample.id) == nullptr) scene_.entered_.push_back(sample.id);
  }
  scene_.characters_.resize(reached.characters.size());
  for (size_t i = 0; i < reached.characters.size(); ++i)
    ShowCharacter(reached.characters[i], tick, scene_.characters_[i]);
}

// The follower is put on its parent's interpolated socket, since interpolating its own placement linearly would cut the
// corners of the socket's arc.
void Playback::PlaceFollower(Character& character, int depth) {
  const std::optional<Follow>& follow = character.facts().follow;
  if (!follow || depth == kDeepestFollower) return;
  const auto parent = std::ranges::lower_bound(scene_.characters_, follow->parent, {}, &Character::id);
  if (parent == scene_.characters_.end() || parent->id() != follow->parent) return;
  PlaceFollower(*parent, depth + 1);
  if (const std::optional<glm::mat4> socket = parent->FindSocket(follow->socket))
    character.placement_ = InWorld(parent->placement(), *socket) * follow->offset;
}

// A character holds still on the way to a teleport, or to the frame in which it leaves.
void Playback::ShowCharacter(const Sample& sample, double tick, Character& character) const {
  const std::shared_ptr<const CharacterFrame>* now = &sample.now;
  const auto show_towards = [&](const std::shared_ptr<const CharacterFrame>& next) {
    if (!CanMix(**now, *next)) return character.Show(*now, *now, 0);
    if (!CanSpan((*now)->tick, next->tick)) return character.Show(next, next, 0);
    character.Show(*now, next, FractionBetween((*now)->tick, next->tick, tick));
  };
  for (auto frame = frames_.begin() + 1; frame != frames_.end(); ++frame) {
    const Sample* later = frame->Find(sample.id);
    if (later == nullptr) return character.Show(*now, *now, 0);
    if (later->tick != sample.tick) return show_towards(later->now);
  }
  const std::shared_ptr<const CharacterFrame>* before = &sample.before;
  for (const EarlyPoses::Pose& early : early_.Of(sample.id)) {
    if (static_cast<double>(early->tick) > tick) return show_towards(early);
    before = std::exchange(now, &early);
  }
  const auto last_known = static_cast<double>((*now)->tick);
  if (tick <= last_known || *before == nullptr || !CanMix(**before, **now) || !CanSpan((*before)->tick, (*now)->tick))
    return character.Show(*now, *now, 0);
  character.Show(*before, *now,
                 FractionBetween((*before)->tick, (*now)->tick,
                                 std::min(tick, last_known + options_.max_extrapolation_seconds * tick_rate_)));
}

void Playback::Deliver(ScheduledItem pending, double tick) {
  if (pending.missed) scene_.missed_.push_back(*pending.missed);
  if (pending.ends_windows) {
    const auto ended = std::ranges::stable_partition(scene_.windows_, [&](const Window& window) {
      return pending.only_character != 0 && window.begin.character != pending.only_character;
    });
    for (Window& window : ended) {
      Event& end = scene_.events_.emplace_back(std::move(window.begin));
      end.tick = frames_.front().tick;
      end.phase = EventPhase::kEnd;
      end.weight = 0;
      end.is_view_change = true;
    }
    scene_.windows_.erase(ended.begin(), ended.end());
  }
  if (!pending.event) return;
  TrackWindow(*pending.event, pending.due == kAtOnce ? 0 : (tick - pending.due) / tick_rate_);
  scene_.events_.push_back(*std::move(pending.event));
}

void Playback::TrackWindow(const Event& event, double age) {
  std::vector<Window>& windows = scene_.windows_;
  if (event.phase == EventPhase::kBegin) windows.push_back({event, age});
  if (event.phase != EventPhase::kEnd) return;
  const auto is_same = [&](const Window& open) {
    return open.begin.character == event.character && open.begin.kind == event.kind && open.begin.name == event.name;
  };
  auto ended = std::ranges::find_if(
      windows, [&](const Window& open) { return is_same(open) && open.begin.source == event.source; });
  // A blend may have handed the window on to another clip.
  if (ended == windows.end()) ended = std::ranges::find_if(windows, is_same);
  if (ended == windows.end()) return;
  std::swap(*ended, windows.back());
  windows.pop_back();
}

Playback::Editor::TakenEvents Playback::Editor::TakeEventsOf(CharacterId id) {
  TakenEvents taken;
  for (ScheduledItem& item : playback_.pending_) {
    taken.is_interrupted = item.ends_windows && (item.only_character == 0 || item.only_character == id);
    if (taken.is_interrupted) break;
    if (!item.event || item.event->character != id) continue;
    taken.events.push_back(*std::move(item.event));
    item.event.reset();
  }
  return taken;
}

void Playback::Editor::Replace(const std::shared_ptr<const CharacterFrame>& frame,
                               const std::optional<Moment>& moment) {
  POSECAST_ASSERT(scene().Find(frame->id) != nullptr);
  Character& character = *std::ranges::lower_bound(playback_.scene_.characters_, frame->id, {}, &Character::id);
  const Moment shown = moment.value_or(character.moment_);
  character.Show(frame, frame, 0);
  character.moment_ = shown;
  character.is_predicted_ = moment.has_value();
}

void Playback::Editor::Fire(Event event) {
  playback_.TrackWindow(event, 0);
  playback_.scene_.events_.push_back(std::move(event));
}

}  // namespace posecast
