#include "posecast/stream/frame_parts.h"

#include "posecast/v1/frame.pb.h"
#include "posecast/wire/internal/messages.h"
#include "posecast/wire/internal/plain_pose.h"
#include "posecast/wire/internal/rig_messages.h"

namespace posecast {

void FrameParts::EncodeEvents() {
  const std::span<const WorldEvent> events = world_.events();
  if (events_.size() < events.size()) events_.resize(events.size());
  v1::Frame frame;
  v1::Event& message = *frame.add_events();
  message.set_tick(world_.tick());
  for (size_t i = 0; i < events.size(); ++i) {
    message.set_character(events[i].character);
    message.set_index(events[i].index);
    message.set_name(events[i].type->name);
    message.set_kind(static_cast<v1::EventKind>(events[i].type->kind));
    message.set_phase(static_cast<v1::EventPhase>(events[i].phase));
    message.set_weight(events[i].weight);
    message.set_payload(events[i].type->payload);
    message.set_fraction(events[i].fraction);
    message.set_source(graph::SourceOf(*events[i].type, events[i].slot));
    frame.SerializeToString(&events_[i]);
  }
}

void FrameParts::EncodeCharacters(std::span<const uint32_t> places) {
  characters_.resize(world_.characters().size());
  std::vector<CharacterId> ids;
  std::vector<Encoded*> targets;
  for (const uint32_t place : places) {
    if (std::exchange(characters_[place].tick, world_.tick()) == world_.tick()) continue;
    ids.push_back(world_.characters()[place]);
    targets.push_back(&characters_[place]);
  }

  world_.Pose(ids, [&](std::span<const uint32_t> which, PoseBatch& poses) {
    v1::Frame frame;
    v1::CharacterFrame& message = *frame.add_characters();
    for (int i = 0; i < poses.size(); ++i) {
      const CharacterId id = ids[which[i]];
      Encoded& encoded = *targets[which[i]];
      encoded.rig = &world_.rig(id);
      message.set_id(id);
      message.set_rig(encoded.rig->info.id);
      wire::Write(world_.placement(id), *message.mutable_placement());
      message.clear_states();
      world_.VisitStates(id, [&](std::string_view prefix, std::string_view machine, std::string_view state) {
        v1::ActiveState& active = *message.add_states();
        active.mutable_machine()->append(prefix).append(machine);
        active.mutable_state()->assign(state);
      });
      wire::WritePlainPose(poses, i, *message.mutable_plain());
      message.clear_clip();
      if (const auto [clip, time] = poses.skeleton().size() == 0 ? world_.Shown(id) : graph::Playhead();
          clip != nullptr) {
        message.mutable_clip()->set_clip(clip->name);
        message.mutable_clip()->set_time(time);
      }
      frame.SerializeToString(&encoded.bytes);
    }
  });
}

std::string FrameParts::Header() const {
  v1::Frame frame;
  frame.set_tick(world_.tick());
  frame.set_tick_rate(world_.tick_rate());
  return frame.SerializeAsString();
}

std::string FrameParts::Describe(const Rig& rig) {
  v1::Frame frame;
  wire::Write(rig.info, *frame.add_rigs());
  return frame.SerializeAsString();
}

}  // namespace posecast
