// The hips and legs that the foot_lock and stride nodes move.
#pragma once

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "posecast/graph/nodes/procedural/procedural.h"

namespace posecast::graph {

// Compiles a node's `hips`, `feet` and `max_drop`, and writes them as the arguments of a kStride or a kLockFeet.
class Legs {
 public:
  struct Leg {
    Procedural::Limb limb;
    uint16_t contact;  // The joint of the foot that stays on the ground.
  };

  template <typename Message>
  Legs(const Message& message, const NodeCompiler& compiler)
      : max_drop_(compiler.Setting("max_drop", message.has_max_drop(), message.max_drop(), 0.3)) {
    const std::optional<int> hips = compiler.FindJoint("hips", message.hips());
    hips_ = static_cast<uint16_t>(hips.value_or(0));
    if (message.feet().empty() || message.feet_size() > kMaxChain) {
      compiler.Error(compiler["feet"], fmt::format("this node needs 1 to {} 'feet'", kMaxChain));
      return;
    }
    for (int i = 0; i < message.feet_size(); ++i) {
      const auto& foot = message.feet(i);
      const NodeCompiler part = compiler.Part("feet", i, foot.joint());
      const Procedural::Limb limb = Procedural::FindLimb(foot.upper(), foot.middle(), foot.joint(), part);
      const std::optional<int> contact = foot.has_contact() ? part.FindJoint("contact", foot.contact()) : limb.end;
      legs_.push_back({limb, static_cast<uint16_t>(contact.value_or(0))});
      if (limb.end == 0) continue;
      if (std::ranges::count(legs_, limb.end, [](const Leg& leg) { return leg.limb.end; }) > 1)
        part.Error(part.source(), "this foot is listed twice");
      if (hips) part.CheckBelow("joint", limb.upper, *hips);
      if (contact && contact != limb.end) part.CheckBelow("contact", *contact, limb.end);
    }
  }

  uint16_t hips() const { return hips_; }
  size_t size() const { return legs_.size(); }
  const Leg& operator[](size_t leg) const { return legs_[leg]; }

  // Writes the first argument of the operation.
  void WriteHips(RecipeWriter recipe) const { recipe.Argument(max_drop_, hips_); }
  // Writes the four arguments of one leg.
  void WriteLeg(RecipeWriter recipe, size_t leg, const glm::dvec4& values = glm::dvec4(0.0)) const {
    const auto& [limb, contact] = legs_[leg];
    recipe.Argument(values[0], limb.upper);
    recipe.Argument(values[1], limb.middle);
    recipe.Argument(values[2], limb.end);
    recipe.Argument(values[3], contact);
  }

 private:
  uint16_t hips_ = 0;
  double max_drop_;  // Metres.
  std::vector<Leg> legs_;
};

}  // namespace posecast::graph
