// The peer that computes the crowd's poses with ozz-animation: three sampling jobs, two blending jobs and one job for
// model space.

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <stdexcept>

#include <ozz/animation/offline/animation_builder.h>
#include <ozz/animation/offline/animation_optimizer.h>
#include <ozz/animation/offline/raw_animation.h>
#include <ozz/animation/offline/raw_skeleton.h>
#include <ozz/animation/offline/skeleton_builder.h>
#include <ozz/animation/runtime/animation.h>
#include <ozz/animation/runtime/blending_job.h>
#include <ozz/animation/runtime/local_to_model_job.h>
#include <ozz/animation/runtime/sampling_job.h>
#include <ozz/animation/runtime/skeleton.h>
#include <ozz/base/containers/vector.h>
#include <ozz/base/maths/soa_transform.h>

#include "bench/peers/peer.h"

namespace posecast::bench {
namespace {

namespace runtime = ozz::animation;
namespace offline = ozz::animation::offline;

ozz::math::Float3 ToOzz(const glm::vec3& v) { return {v.x, v.y, v.z}; }
ozz::math::Quaternion ToOzz(const glm::quat& q) { return {q.x, q.y, q.z, q.w}; }

// Copies the descendants of `parent` into ozz's skeleton. It lists them in `order` depth first, which is ozz's order.
void AddChildren(const Skeleton& skeleton, int parent, offline::RawSkeleton::Joint::Children& children,
                 std::vector<int>& order) {
  for (int joint = parent + 1; joint < skeleton.size(); ++joint) {
    if (skeleton[joint].parent != parent) continue;
    const Transform& rest = skeleton[joint].rest;
    order.push_back(joint);
    children.emplace_back().transform = {ToOzz(rest.translation), ToOzz(rest.rotation), ToOzz(rest.scale)};
    AddChildren(skeleton, joint, children.back().children, order);
  }
}

// Returns a joint's keys in ozz's form, with `keys_in_arc` keys for each of the clip's.
offline::RawAnimation::JointTrack TrackOf(const Clip& clip, const Skeleton& skeleton, int joint, int keys_in_arc) {
  offline::RawAnimation::JointTrack track;
  for (size_t step = 0; step <= (clip.key_count() - 1) * keys_in_arc; ++step) {
    const size_t key = std::min(step / keys_in_arc, clip.key_count() - 2);
    const float share = static_cast<float>(step - key * keys_in_arc) / static_cast<float>(keys_in_arc);
    const float time = std::min(std::lerp(clip.KeyTime(key), clip.KeyTime(key + 1), share), clip.duration());
    if (step > 0 && time <= track.rotations.back().time) continue;
    const Transform from = clip.Key(skeleton, key, joint);
    const Transform to = clip.Key(skeleton, key + 1, joint);
    track.translations.push_back({time, ToOzz(glm::mix(from.translation, to.translation, share))});
    track.rotations.push_back({time, ToOzz(glm::slerp(from.rotation, to.rotation, share))});
    track.scales.push_back({time, ToOzz(glm::mix(from.scale, to.scale, share))});
  }
  return track;
}

class OzzPeer final : public Peer {
 public:
  OzzPeer(const Skeleton& skeleton, const OzzSetUp& set_up) : source_(skeleton), set_up_(set_up) {
    offline::RawSkeleton raw;
    AddChildren(skeleton, kNoJoint, raw.roots, order_);
    skeleton_ = offline::SkeletonBuilder()(raw);
    if (skeleton_ == nullptr) throw std::runtime_error("ozz refuses this skeleton");
    for (Locals& locals : locals_) locals.resize(skeleton_->num_soa_joints());
    model_.resize(skeleton.size());
  }

  void SetRecipes(std::span<const Recipe> recipes) override {
    characters_.resize(recipes.size());
    for (size_t i = 0; i < recipes.size(); ++i) {
      const std::span<const Operation> operations = recipes[i].operations;
      if (operations.size() != 5 || recipes[i].mask(operations[4]) == nullptr)
        throw std::runtime_error("this is not the crowd");
      Character& character = characters_[i];
      Prepare(recipes[i].clip(operations[0]), operations[0].value, character.samples[0]);
      Prepare(recipes[i].clip(operations[1]), operations[1].value, character.samples[1]);
      Prepare(recipes[i].clip(operations[3]), operations[3].value, character.samples[2]);
      character.pace = operations[2].value;
      character.arms = operations[4].value;
      if (mask_.empty()) SetMask(*recipes[i].mask(operations[4]));
    }
  }

  void Pose(size_t character) override {
    const auto& [samples, pace, arms] = characters_[character];
    for (size_t i = 0; i < samples.size(); ++i) {
      Run(runtime::SamplingJob{samples[i].ratio, samples[i].animation, samples[i].context, ozz::make_span(locals_[i])});
    }
    Blend({{{1 - pace, ozz::make_span(locals_[0]), {}}, {pace, ozz::make_span(locals_[1]), {}}}}, locals_[3]);
    // Weights are normalized for each joint, so one mask of zeros and ones serves everyone.
    Blend(
        {{{1, ozz::make_span(locals_[3]), {}}, {arms / (1 - arms), ozz::make_span(locals_[2]), ozz::make_span(mask_)}}},
        locals_[0]);
    Run(runtime::LocalToModelJob{
        .skeleton = skeleton_.get(), .input = ozz::make_span(locals_[0]), .output = ozz::make_span(model_)});
  }

  glm::vec3 PositionOf(int joint) const override {
    glm::vec3 position;
    ozz::math::Store3PtrU(model_[std::ranges::find(order_, joint) - order_.begin()].cols[3], &position.x);
    return position;
  }

 private:
  using Context = runtime::SamplingJob::Context;
  using Locals = ozz::vector<ozz::math::SoaTransform>;

  // A clip in ozz's form, and the sampling context that its characters may share.
  struct Converted {
    ozz::unique_ptr<runtime::Animation> animation;
    Context shared;
  };

  struct Sample {
    const runtime::Animation* animation = nullptr;
    Context* context = nullptr;
    float ratio = 0;
  };

  struct Character {
    std::array<Sample, 3> samples;
    float pace = 0;
    float arms = 0;
  };

  static void Run(const auto& job) {
    if (!job.Run()) throw std::runtime_error("ozz refuses a job");
  }

  void Blend(const std::array<runtime::BlendingJob::Layer, 2>& layers, Locals& out) const {
    Run(runtime::BlendingJob{
        .layers = ozz::make_span(layers), .rest_pose = skeleton_->joint_rest_poses(), .output = ozz::make_span(out)});
  }

  // Points the sample at that time of the clip, and converts the clip if it is new.
  void Prepare(const Clip& clip, float time, Sample& sample) {
    Converted& converted = clips_[&clip];
    if (converted.animation == nullptr) {
      converted.animation = Convert(clip);
      converted.shared.Resize(source_.size());
    }
    if (set_up_.shares_contexts) sample.context = &converted.shared;
    if (sample.context == nullptr) sample.context = &contexts_.emplace_back(source_.size());
    sample.animation = converted.animation.get();
    sample.ratio = time / converted.animation->duration();
  }

  ozz::unique_ptr<runtime::Animation> Convert(const Clip& clip) const {
    offline::RawAnimation raw;
    raw.duration = clip.duration() > 0 ? clip.duration() : 1;
    for (const int joint : order_) raw.tracks.push_back(TrackOf(clip, source_, joint, set_up_.keys_in_arc));
    offline::AnimationOptimizer optimizer;
    optimizer.setting = {set_up_.tolerance, 0.03f};
    offline::RawAnimation reduced;
    if (!optimizer(raw, *skeleton_, &reduced)) throw std::runtime_error("ozz refuses a clip");
    return offline::AnimationBuilder{set_up_.iframe_interval}(reduced);
  }

  void SetMask(const Mask& mask) {
    std::vector<float> weights(4 * skeleton_->num_soa_joints());
    std::ranges::transform(order_, weights.begin(), [&](int joint) { return mask[joint]; });
    for (size_t i = 0; i < weights.size(); i += 4) mask_.push_back(ozz::math::simd_float4::LoadPtrU(&weights[i]));
  }

  const Skeleton& source_;
  OzzSetUp set_up_;
  std::vector<int> order_;  // Our joint's index for each of ozz's joints.
  ozz::unique_ptr<runtime::Skeleton> skeleton_;
  std::map<const Clip*, Converted> clips_;
  std::deque<Context> contexts_;
  ozz::vector<ozz::math::SimdFloat4> mask_;
  std::vector<Character> characters_;
  std::array<Locals, 4> locals_;
  ozz::vector<ozz::math::Float4x4> model_;
};

}  // namespace

std::unique_ptr<Peer> MakeOzzPeer(const Skeleton& skeleton, const OzzSetUp& set_up) {
  return std::make_unique<OzzPeer>(skeleton, set_up);
}

}  // namespace posecast::bench
