#include "posecast/studio/preview.h"

#include <cmath>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/graph/values.h"
#include "posecast/world/options.h"

namespace posecast::studio {

void Preview::Show(const CheckResult& checked) {
  const bool is_other = checked.file != playing_.file;
  if (is_other) inputs_.clear();
  if (is_other || checked.rig != nullptr) newest_rig_ = checked.rig;
  if (!is_other && checked.catalog == nullptr) return;
  world_.reset();
  playing_ = checked;
}

absl::Status Preview::Configure(const Settings& settings) {
  POSECAST_TRY(CheckTickRate(settings.tick_rate));
  if (std::exchange(settings_, settings) != settings) world_.reset();
  return absl::OkStatus();
}

void Preview::RecordParameters(uint64_t tick, const google::protobuf::Struct& values) {
  if (values.fields().empty()) return;
  inputs_.erase(inputs_.upper_bound(tick), inputs_.end());
  for (const auto& [name, value] : values.fields()) inputs_[tick][name] = value;
  if (tick < ticks_run_) world_.reset();
}

void Preview::Restart() {
  inputs_.clear();
  world_.reset();
}

absl::Status Preview::Start() {
  POSECAST_ASSERT(playing_.catalog != nullptr && playing_.rig != nullptr);
  // The chosen variation may have just been renamed or removed. Then the graph plays without one.
  const std::string variation =
      playing_.catalog->Find(playing_.file, settings_.variation).ok() ? settings_.variation : "";
  POSECAST_ASSIGN(program_, playing_.catalog->Find(playing_.file, variation));
  POSECAST_ASSIGN(World world, World::Create(playing_.catalog, {.tick_rate = settings_.tick_rate, .history_seconds = 0},
                                             {CallersThread}));
  POSECAST_ASSIGN(id_, world.Spawn({.graph = playing_.file, .variation = variation}));
  for (const Command attach : playing_.attached) POSECAST_TRY(world.Send(id_, {&attach, 1}));
  world_ = std::make_unique<World>(std::move(world));
  ticks_run_ = 0;
  const RigInfo& rig = program_->rig->info;
  frame_ = {.tick_rate = settings_.tick_rate, .rig = rig.id};
  frame_.HidePartsOf(rig);
  pose_.assign(rig.skeleton.size(), {});
  morph_weights_.assign(rig.skeleton.morphs().size(), 0);
  return absl::OkStatus();
}

void Preview::Tick(bool needs_pose) {
  POSECAST_ASSERT(world_ != nullptr);
  if (const auto inputs = inputs_.find(ticks_run_); inputs != inputs_.end()) {
    for (const auto& [name, json] : inputs->second) {
      const graph::Parameter* parameter = program_->FindParameter(name);
      if (parameter == nullptr) continue;
      const absl::StatusOr<Value> value = graph::ValueFromJson(parameter->info.type, json);
      if (value.ok()) world_->Send(id_, std::vector<Command>{SetParameter{name, *value}}).IgnoreError();
    }
  }
  world_->Step();
  for (const WorldEvent& event : world_->events()) frame_.AddEvent(event.ToEvent(ticks_run_));
  ++ticks_run_;
  placement_before_ = std::exchange(frame_.placement, world_->placement(id_));
  frame_.AddToRootPath(placement_before_.position);
  if (!needs_pose) return;
  pose_before_ = pose_;
  morph_weights_before_ = morph_weights_;
  world_->Pose({&id_, 1}, [&](std::span<const uint32_t> /*which*/, PoseBatch& batch) {
    for (int joint = 0; joint < batch.skeleton().size(); ++joint) pose_[joint] = batch.Local(0, joint);
    morph_weights_.assign(batch.MorphWeights(0).begin(), batch.MorphWeights(0).end());
  });
}

absl::StatusOr<DisplayFrame> Preview::FrameAt(double tick) {
  if (!(tick >= 0 && tick <= kMaxTicks))
    return absl::InvalidArgumentError(fmt::format("a preview has the ticks from 0 to {}", kMaxTicks));
  if (playing_.catalog == nullptr)
    return newest_rig_ != nullptr ? FrameOfClip(*newest_rig_, nullptr, 0) : DisplayFrame();

  const auto last = static_cast<uint64_t>(std::ceil(tick));
  if (world_ == nullptr || ticks_run_ > last + 1) POSECAST_TRY(Start());
  // Only the last two ticks are posed, since the frame lies between them.
  while (ticks_run_ <= last) Tick(/*needs_pose=*/ticks_run_ + 1 >= last);
  POSECAST_ASSERT(ticks_run_ == last + 1);

  DisplayFrame frame = frame_;
  const double fraction = 1 - (static_cast<double>(last) - tick);
  std::vector<Transform> pose = pose_;
  if (fraction < 1) MixPoses(pose_before_, pose_, static_cast<float>(fraction), pose);
  frame.tick = tick;
  frame.placement = Mix(placement_before_, frame_.placement, fraction);
  frame.AddToRootPath(frame.placement.position);
  frame.joints.resize(pose.size());
  ToModelSpace(program_->rig->skeleton(), pose, frame.joints);
  POSECAST_ASSIGN(CharacterState state, world_->GetCharacter(id_));
  POSECAST_ASSIGN(Explanation explanation, world_->Explain(id_));
  for (size_t i = 0; i < morph_weights_.size(); ++i)
    frame.morph_weights.push_back(glm::mix(morph_weights_before_[i], morph_weights_[i], static_cast<float>(fraction)));
  frame.logic = {std::move(state), std::move(explanation)};
  return frame;
}

DisplayFrame Preview::ClipFrame(const std::string& clip, double time) const {
  return newest_rig_ != nullptr ? FrameOfClip(*newest_rig_, newest_rig_->FindClip(clip), time) : DisplayFrame();
}

std::shared_ptr<const Rig> Preview::FindRig(uint64_t id) const {
  for (const std::shared_ptr<const Rig>& rig :
       {newest_rig_, playing_.rig, world_ != nullptr ? program_->rig : nullptr}) {
    if (rig != nullptr && rig->info.id == id) return rig;
  }
  return nullptr;
}

}  // namespace posecast::studio
