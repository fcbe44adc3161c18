// The builders for the nodes that adjust another pose or its root motion. A builder's calls set the fields of the same
// names, which docs/nodes.md and docs/moves.md explain.
#pragma once

#include <string>

#include "posecast/builder/nodes.h"

namespace posecast::build {

// The base class of the nodes that adjust a few joints of another pose.
template <typename Self>
class ProceduralNode : public Node<Self> {
 public:
  // Sets how strongly the node changes the pose, from 0 to 1.
  Self& Weight(const Expression& weight) { return this->Field("weight", weight); }

 protected:
  ProceduralNode(std::string_view kind, const Pose& pose) : Node<Self>(kind) { this->Set({kind, "pose"}, pose); }
};

// Bends a limb of two bones to bring `joint`, which is its end, to a target.
class TwoBoneIk : public ProceduralNode<TwoBoneIk> {
 public:
  TwoBoneIk(const Pose& pose, const std::string& joint, const Expression& target)
      : ProceduralNode("two_bone_ik", pose) {
    Field("joint", joint).Field("target", target);
  }

  // Names the two joints that bend, where they are not the end joint's grandparent and parent.
  TwoBoneIk& Bends(const std::string& upper, const std::string& middle) {
    return Field("upper", upper).Field("middle", middle);
  }
  // Sets a target that the middle joint bends towards.
  TwoBoneIk& Pole(const Expression& target) { return Field("pole", target); }
};

// The base class of the parts that describe a leg or an arm, by the joint at its end.
template <typename Self>
class Limb : public Builder<Self> {
 public:
  // Names the two joints that bend, where they are not the end joint's grandparent and parent.
  Self& Bends(const std::string& upper, const std::string& middle) {
    this->Set({"upper"}, upper);
    return this->With({"middle"}, middle);
  }

 protected:
  explicit Limb(const std::string& joint) { this->Set({"joint"}, joint); }
};

// Describes one foot of a Feet node. `height` is the height of the ground under the foot, in metres.
class Foot : public Limb<Foot> {
 public:
  Foot(const std::string& joint, const Expression& height) : Limb(joint) { Set({"height"}, height); }

  // Sets the vector that points straight up from the ground under the foot.
  Foot& Normal(const Expression& up) { return With({"normal"}, up); }
  Foot& Weight(const Expression& weight) { return With({"weight"}, weight); }
};

// Puts feet on the ground that the game reports. The `hips` joint moves up or down with the lowest foot.
class Feet : public ProceduralNode<Feet> {
 public:
  Feet(const Pose& pose, const std::string& hips) : ProceduralNode("feet", pose) { Field("hips", hips); }

  Feet& Foot(const build::Foot& foot) { return Element("feet", foot); }
  // Takes the heights and normals to be in world space, instead of character space.
  Feet& InWorldSpace() { return Field("space", "world"); }
  // Limits how far above or below the character the ground is followed.
  Feet& MaxHeight(double metres) { return Field("max_height", metres); }
};

// Turns a chain of joints until the last of them faces a target.
class LookAt : public ProceduralNode<LookAt> {
 public:
  LookAt(const Pose& pose, const Expression& target) : ProceduralNode("look_at", pose) { Field("target", target); }

  // Adds a joint to the end of the chain. The joints share the turn by their weights.
  LookAt& Joint(const std::string& name, double weight = 1) {
    return Element("chain", Object({{"joint", name}, {"weight", weight}}));
  }
  // Sets the direction in which the last joint looks in the rest pose, in character space.
  LookAt& Forward(const glm::dvec3& direction) { return Field("forward", direction); }
  // Limits the turn to the side, and up or down, in degrees.
  LookAt& Limits(double max_yaw, double max_pitch) { return Field("max_yaw", max_yaw).Field("max_pitch", max_pitch); }
};

// Describes the hand that stays on a weapon which an Aim node turns.
class Grip : public Limb<Grip> {
 public:
  explicit Grip(const std::string& hand) : Limb(hand) {}

  // Puts the hand on this socket, instead of wherever the pose has it.
  Grip& Socket(const std::string& socket) { return With({"socket"}, socket); }
};

// Turns a chain of joints until a socket, such as a gun's muzzle, points at a target.
class Aim : public ProceduralNode<Aim> {
 public:
  Aim(const Pose& pose, const std::string& socket, const Expression& target) : ProceduralNode("aim", pose) {
    Field("socket", socket).Field("target", target);
  }

  // Adds a joint to the end of the chain. The joints share the turn by their weights.
  Aim& Joint(const std::string& name, double weight = 1) {
    return Element("chain", Object({{"joint", name}, {"weight", weight}}));
  }
  // Sets the direction of fire, along the socket's own axes.
  Aim& Forward(const glm::dvec3& direction) { return Field("forward", direction); }
  // Limits the turn to the side, and up or down, in degrees.
  Aim& Limits(double max_yaw, double max_pitch) { return Field("max_yaw", max_yaw).Field("max_pitch", max_pitch); }
  Aim& Grip(const build::Grip& grip) { return Field("grip", grip); }
};

// Describes one foot of a FootLock node.
class LockedFoot : public Limb<LockedFoot> {
 public:
  explicit LockedFoot(const std::string& ankle) : Limb(ankle) {}

  // Names the joint of the foot that is held, such as its ball.
  LockedFoot& Contact(const std::string& joint) { return With({"contact"}, joint); }
  // Adds a window of the clips during which the foot is down.
  LockedFoot& During(const std::string& window) { return WithAppended({"during"}, window); }
  // Also holds the foot while `condition` holds.
  LockedFoot& When(const Expression& condition) { return With({"when"}, condition); }
};

// Holds each foot in place while it is on the ground. The `hips` joint is lowered when a leg would not reach.
class FootLock : public ProceduralNode<FootLock> {
 public:
  FootLock(const Pose& pose, const std::string& hips) : ProceduralNode("foot_lock", pose) { Field("hips", hips); }

  FootLock& Foot(const LockedFoot& foot) { return Element("feet", foot); }
  // Sets the seconds that a foot takes to rejoin the animation.
  FootLock& Release(double seconds) { return Field("release", seconds); }
  // Lets a foot go once it is this far from where the animation has it.
  FootLock& MaxDistance(double metres) { return Field("max_distance", metres); }
  // Lets a foot pivot once it is this far from how the animation turns it.
  FootLock& MaxTurn(double degrees) { return Field("max_turn", degrees); }
  // Limits how far the hips are lowered.
  FootLock& MaxDrop(double metres) { return Field("max_drop", metres); }
};

// Describes one foot of a Stride node.
class SteppingFoot : public Limb<SteppingFoot> {
 public:
  explicit SteppingFoot(const std::string& ankle) : Limb(ankle) {}

  // Names the joint of the foot that stays on the ground the longest, such as its ball.
  SteppingFoot& Contact(const std::string& joint) { return With({"contact"}, joint); }
};

// Fits a gait to a velocity in character space, by changing the length of its steps and turning the `hips` joint.
class Stride : public ProceduralNode<Stride> {
 public:
  Stride(const Pose& pose, const std::string& hips, const Expression& velocity) : ProceduralNode("stride", pose) {
    Field("hips", hips).Field("velocity", velocity);
  }

  Stride& Foot(const SteppingFoot& foot) { return Element("feet", foot); }
  // Adds a joint that turns back again, so that the upper body keeps its facing.
  Stride& Spine(const std::string& joint) { return Element("spine", joint); }
  // Limits the length of a step, as a multiple of the clips' own.
  Stride& ScaleRange(double min, double max) { return Field("min_scale", min).Field("max_scale", max); }
  // Limits how far the lower body turns.
  Stride& MaxTurn(double degrees) { return Field("max_turn", degrees); }
  // Limits how far the hips are lowered.
  Stride& MaxDrop(double metres) { return Field("max_drop", metres); }
};

// Bends the root motion inside a window of a clip, so that the character arrives at a target as the window ends.
class Warp : public Node<Warp> {
 public:
  Warp(const Pose& pose, const std::string& window, const Expression& target) : Node("warp") {
    Field("pose", pose).Field("window", window).Field("to", target);
  }

  // Also turns the character to face the target.
  Warp& Face(bool faces = true) { return Field("face", faces); }
  // Turns the character to face a direction in the world instead.
  Warp& Facing(const Expression& direction) { return Field("facing", direction); }
  Warp& StopShort(const Expression& metres) { return Field("stop_short", metres); }
  // Sets whether a target that moves is followed, as it is by default.
  Warp& Follow(bool follows) { return Field("follow", follows); }
  // Warps only along some of the character's axes, such as "xz".
  Warp& Axes(const std::string& axes) { return Field("axes", axes); }
  // Limits how much further the character goes than the clip would take it.
  Warp& MaxStretch(double metres) { return Field("max_stretch", metres); }
  // Limits how far the character's path and facing turn from the clip's own.
  Warp& MaxTurn(double degrees) { return Field("max_turn", degrees); }
  // Brings this socket to the target, instead of the character's origin.
  Warp& Socket(const std::string& socket) { return Field("socket", socket); }
};

// Sets the weights of morph targets, as for blinking or lip sync.
class Morphs : public ProceduralNode<Morphs> {
 public:
  explicit Morphs(const Pose& pose) : ProceduralNode("morphs", pose) {}

  Morphs& SetWeight(const std::string& morph, const Expression& weight) { return Member("set", morph, weight); }
  // Adds to the weights that the pose has, instead of replacing them.
  Morphs& Additive(bool adds = true) { return Field("additive", adds); }
};

// Moves, turns or scales one joint.
class TransformJoint : public ProceduralNode<TransformJoint> {
 public:
  TransformJoint(const Pose& pose, const std::string& joint) : ProceduralNode("transform", pose) {
    Field("joint", joint);
  }

  TransformJoint& Translation(const Expression& vector) { return Field("translation", vector); }
  TransformJoint& Rotation(const Expression& degrees) { return Field("rotation", degrees); }
  TransformJoint& Scale(const Expression& factor) { return Field("scale", factor); }
  // Makes the translation and the rotation use the character's axes, instead of local ones.
  TransformJoint& InModelSpace() { return Field("space", "model"); }
  // Sets the joint's translation, rotation and scale, instead of adding to those of the pose.
  TransformJoint& Replace(bool replaces = true) { return Field("replace", replaces); }
};

}  // namespace posecast::build
