#include "posecast/stream/encoding/plain_characters.h"

#include <algorithm>
#include <utility>

#include "posecast/codec/plain_pose.h"
#include "posecast/messages/converters.h"
#include "posecast/stream/encoding/facts.h"
#include "posecast/v1/frame.pb.h"

namespace posecast {
namespace {

// A sink for VisitFacts that writes a character's facts into its message.
struct PlainFacts {
  void State(const std::string* slot, const std::string& machine, const std::string& state) {
    v1::ActiveState& active = *message.add_states();
    active.set_machine(slot != nullptr ? *slot + '/' + machine : machine);
    active.set_state(state);
  }
  void Clip(const std::string& name, double time) {
    message.mutable_clip()->set_clip(name);
    message.mutable_clip()->set_time(time);
  }
  void BodyGroup(const std::string& name, int32_t value) { (*message.mutable_body_groups())[name] = value; }
  void GameId(uint64_t id) { message.set_game_id(id); }
  void Follows(const Follow& follow) { wire::Write(follow, *message.mutable_follow()); }
  void Curve(const std::string& name, float value) { (*message.mutable_curves())[name] = value; }
  void Parameter(const std::string& name, const Value& value) {
    wire::Write(SetParameter{name, value}, *message.add_parameters());
  }

  v1::CharacterFrame& message;
};

}  // namespace

void PlainCharacters::Want(size_t index) {
  characters_.resize(world_.characters().size());
  if (std::exchange(characters_[index].tick, world_.tick()) != world_.tick()) wanted_.push_back(index);
}

void PlainCharacters::EncodeWanted() {
  if (wanted_.empty()) return;
  std::vector<CharacterId> ids(wanted_.size());
  std::ranges::transform(wanted_, ids.begin(), [&](size_t index) { return world_.characters()[index]; });
  world_.Pose(ids, [&](std::span<const uint32_t> which, PoseBatch& poses) {
    v1::Frame frame;
    PlainFacts facts{*frame.add_characters()};
    for (int lane = 0; lane < poses.size(); ++lane) {
      const size_t index = wanted_[which[lane]];
      const graph::Instance& character = world_.instance_at(index);
      v1::CharacterFrame& message = facts.message;
      message.Clear();
      message.set_id(ids[which[lane]]);
      message.set_rig(character.program().rig->info.id);
      message.set_teleports(world_.character_at(index).shown_teleports());
      if (character.scale() != 1) message.set_scale(static_cast<float>(character.scale()));
      wire::Write(character.placement(), *message.mutable_placement());
      wire::WritePlainPose(poses, lane, *message.mutable_plain());
      VisitFacts(world_, index, options_, facts);
      std::ignore = frame.SerializeToString(&characters_[index].bytes);
    }
  });
  wanted_.clear();
}

}  // namespace posecast
