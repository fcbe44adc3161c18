#include "posecast/graph/nodes/player.h"

#include "posecast/base/assert.h"

namespace posecast::graph {

Player::Player(Program& program)
    : settings_(program.layout.Add<Settings>("player.settings", kAnyValue)),
      clock_(program.layout.Add<ClipClock>("player.clock", kAnyValue)) {
  clips_.reserve(program.rig->clips.size());
  for (const RigClip& clip : program.rig->clips) clips_.push_back(program.AddClip(clip));
  loops_ = clips_;
  for (ClipPlayer& loop : loops_) {
    if (loop.clip->loop_start > 0) loop.clip = &program.own_clips.emplace_back(loop.clip->AsLoop());
  }
  program.upgrades.emplace_back([this](std::byte* fields) {
    const Settings& settings = settings_.In(fields);
    if (settings.has_clip() && settings.clip < clips_.size() && kAnyFlag(settings.plays_once))
      clock_.In(fields).Skip(LengthOf(settings), ClipOf(settings).clip->skipped);
  });
}

// A loop counts its time from the clip's first key, so the clock may have to move for the playhead to stay where it is.
void Player::SetLooping(bool loops, Context& context) const {
  Settings& settings = context[settings_];
  ClipClock& clock = context[clock_];
  const double time = playhead(context).time;
  const double skipped = ClipOf(settings).clip->skipped;
  settings.plays_once = !loops;
  if (ClipOf(settings).clip->skipped == skipped || clock.is_fresh()) return;
  clock.Jump(LengthOf(settings), std::max(time - ClipOf(settings).clip->skipped, 0.0));
}

// A player is always running, so its fields are checked here and not one by one.
bool Player::IsStateConsistent(const Context& context) const {
  const Settings& settings = context[settings_];
  const ClipClock& clock = context[clock_];
  if (settings.transport > Transport::kStop || !kAnyFlag(settings.plays_once)) return false;
  if (!settings.has_clip()) return kAnyFlag(clock.reversed());
  return settings.clip < clips_.size() && clock.IsValid(LengthOf(settings));
}

void Player::Rewind(Context& context) const {
  context.events().Drop(kEverywhere);
  context[clock_].Start(LengthOf(context[settings_]), 0, context[clock_].reversed());
}

absl::Status Player::Apply(const Control& control, Context& context) const {
  Settings& settings = context[settings_];
  ClipClock& clock = context[clock_];
  POSECAST_ASSERT(!control.clip || *control.clip < clips_.size());
  if (!control.clip && !settings.has_clip())
    return absl::FailedPreconditionError("this character has no clip yet; give the name of one");

  if (control.clip) {
    settings.clip = *control.clip;
    settings.transport = Transport::kPlay;
    Rewind(context);
  }
  if (control.loop) SetLooping(*control.loop, context);
  const ClipLength length = LengthOf(settings);
  // A clip that has not moved yet starts from its other end when it is reversed.
  if (control.reverse)
    clock.is_fresh() ? clock.Start(length, 0, *control.reverse) : clock.SetDirection(length, *control.reverse);
  if (control.transport) {
    settings.transport = *control.transport;
    const bool has_ended = !length.loops && clock.timing(length, 1, 0).finished;
    if (settings.transport == Transport::kStop || (settings.transport == Transport::kPlay && has_ended))
      Rewind(context);
  }
  if (control.seek) {
    const double time = std::max(*control.seek - ClipOf(settings).clip->skipped, 0.0);
    clock.Jump(length, length.loops ? time : std::min(time, length.duration));
  }
  return absl::OkStatus();
}

std::optional<Player::Control> Player::HandOver(const Context& context, const Rig& other) const {
  const Settings& settings = context[settings_];
  const RigClip* clip = settings.has_clip() ? other.FindClip(clips_[settings.clip].clip->name) : nullptr;
  if (clip == nullptr) return std::nullopt;
  return Control{static_cast<uint16_t>(clip - other.clips.data()), !settings.plays_once, context[clock_].reversed(),
                 settings.transport, playhead(context).time};
}

UpdateResult Player::Advance(Context& context, const Branch& branch) const {
  const Settings& settings = context[settings_];
  ClipClock& clock = context[clock_];
  const bool plays = settings.transport == Transport::kPlay;
  if (!plays && (settings.transport != Transport::kPause || clock.is_fresh())) return {};
  const ClipLength length = LengthOf(settings);
  return {ClipOf(settings).Play(context, branch, plays ? clock.Advance(length, branch.seconds) : clock.Hold(length))};
}

double Player::WriteRecipe(const Context& context, RecipeWriter recipe) const {
  const Settings& settings = context[settings_];
  settings.has_clip() ? recipe.Sample(settings.clip, playhead(context).time) : recipe.Rest();
  return 1;
}

Playhead Player::playhead(const Context& context) const {
  const Settings& settings = context[settings_];
  if (!settings.has_clip()) return {};
  return {ClipOf(settings).clip, ClipOf(settings).ToFileTime(context[clock_].time(LengthOf(settings)))};
}

}  // namespace posecast::graph
