#include "posecast/import/rig/ragdoll_reader.h"

#include <algorithm>
#include <numbers>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/body/hitbox_fit.h"
#include "posecast/import/body/ragdoll_generator.h"
#include "posecast/import/rig/hitbox_reader.h"
#include "posecast/rig/references.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

constexpr double kDefaultMass = 75;  // The whole ragdoll's mass, in kilograms.
constexpr double kMinMass = 1e-6;
constexpr double kMaxMass = 1e9;
// When mass is shared out by volume, each body counts as at least this fraction of the largest. The solver is unstable
// if a heavy body hangs from a very light one.
constexpr double kLightestShare = 0.08;

// One entry of the rig file's `bodies`.
struct DeclaredBody {
  const v1::RigBody* message;
  Source source;
  JointScale unit;  // Converts the file's lengths to the space of the body's joint.
};
using DeclaredBodies = std::map<int, DeclaredBody>;  // The key is the body's joint.

// Returns the body's shape in its joint's space, or nothing if the file gives it none.
std::optional<Hitbox> ReadBodyShape(const DeclaredBody& body, Diagnostics& diagnostics) {
  v1::Hitbox shape;
  *shape.mutable_position() = body.message->position();
  *shape.mutable_to() = body.message->to();
  *shape.mutable_size() = body.message->size();
  *shape.mutable_rotation() = body.message->rotation();
  if (body.message->has_radius()) shape.set_radius(body.message->radius());
  if (shape.ByteSizeLong() == 0) return std::nullopt;
  return body.unit.ToJointSpace(ReadShape(shape, body.source, diagnostics));
}

// Returns a shape for each of `joints` that can have one: its declared shape, or else one fitted to the mesh.
std::vector<Hitbox> ShapesOfBodies(const Skeleton& skeleton, const BodySkin& skin, std::span<const int> joints,
                                   const DeclaredBodies& declared, Diagnostics& diagnostics) {
  const std::vector<Hitbox> fitted = FitHitboxes(skeleton, skin, joints);
  std::vector<Hitbox> shapes;
  for (const int joint : joints) {
    const auto body = declared.find(joint);
    const auto fit = std::ranges::find(fitted, joint, &Hitbox::joint);
    if (std::optional<Hitbox> shape =
            body != declared.end() ? ReadBodyShape(body->second, diagnostics) : std::nullopt) {
      shape->joint = joint;
      shapes.push_back(*std::move(shape));
    } else if (fit != fitted.end()) {
      shapes.push_back(*fit);
    } else if (body != declared.end()) {
      diagnostics.Error(body->second.source,
                        "this joint has no skin or bone to fit a body to; give it a 'radius' or a 'size'");
    }
  }
  return shapes;
}

// Reads a joint's angle limits, which the file gives about the joint's own axes. The result's frame reorders those axes
// so that the widest range is about z and the narrowest about y. `generated` supplies the rest orientation.
JointLimits ReadLimits(const v1::JointLimits& message, const Source& source, const JointLimits& generated,
                       Diagnostics& diagnostics) {
  struct Range {
    glm::dvec3 axis;
    double least = 0;
    double most = 0;
  };
  std::array<Range, 3> ranges = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
  const std::array numbers = {&message.x(), &message.y(), &message.z()};
  for (int i = 0; i < 3; ++i) {
    const auto& pair = *numbers[i];
    if (pair.size() == 2 && -180 <= pair[0] && pair[0] <= pair[1] && pair[1] <= 180) {
      ranges[i] = {ranges[i].axis, glm::radians(pair[0]), glm::radians(pair[1])};
    } else if (!pair.empty()) {
      diagnostics.Error(source[std::string(1, "xyz"[i])], "a limit is [least, most], in degrees from -180 to 180");
    }
  }
  std::ranges::stable_sort(ranges, {}, [](const Range& range) { return std::max(-range.least, range.most); });
  auto [y, x, z] = ranges;
  if (std::max(-y.least, y.most) > JointLimits::kMostAboutY)
    diagnostics.Error(source, "one of a joint's three axes must stay within 75 degrees of its rest pose");
  if (glm::cross(x.axis, y.axis) != z.axis) y = {-y.axis, -y.most, -y.least};

  const glm::dquat frame = glm::quat_cast(glm::dmat3(x.axis, y.axis, z.axis));
  return {generated.in_parent * glm::conjugate(generated.in_child) * frame,
          frame,
          {x.least, y.least, z.least},
          {x.most, y.most, z.most}};
}

// Returns the shape's volume in cubic metres. Multiplying the shape's lengths by `unit` converts them to metres.
double VolumeOf(const Hitbox& shape, double unit) {
  const glm::dvec3 half = unit * glm::dvec3(shape.half_extents);
  const double radius = unit * shape.radius;
  // Sum the inner box, and what the radius adds on its faces, edges and corners.
  return 8 * half.x * half.y * half.z + 8 * radius * (half.x * half.y + half.y * half.z + half.z * half.x) +
         2 * std::numbers::pi * radius * radius * (half.x + half.y + half.z) +
         4 * std::numbers::pi * radius * radius * radius / 3;
}

void CheckMass(double mass, const Source& source, Diagnostics& diagnostics) {
  if (!(mass >= kMinMass && mass <= kMaxMass))
    diagnostics.Error(source["mass"], fmt::format("'mass' must be from {:g} to {:g} kg", kMinMass, kMaxMass));
}

// Gives a mass to each body that has none. Those bodies share what is left of the ragdoll's total mass, by volume. If
// the file gives no total but does give some bodies a mass, their average density is used for the other bodies.
void AssignMasses(const v1::RigRagdoll& message, const Source& source, const RagdollGenerator& generator,
                  std::span<RagdollBody> bodies, Diagnostics& diagnostics) {
  POSECAST_ASSERT(!bodies.empty());
  const auto volume_of = [&](const RagdollBody& body) {
    return VolumeOf(body.shape, generator.MetresPerUnit(body.shape));
  };
  const double least = std::max(kLightestShare * volume_of(std::ranges::max(bodies, {}, volume_of)), 1e-30);
  double given_mass = 0;
  double given_volume = 0;
  double other_volume = 0;
  for (const RagdollBody& body : bodies) {
    given_mass += body.mass;
    (body.mass > 0 ? given_volume : other_volume) += std::max(volume_of(body), least);
  }
  if (message.has_mass()) {
    CheckMass(message.mass(), source, diagnostics);
    if (other_volume > 0 ? message.mass() <= given_mass : std::abs(message.mass() - given_mass) > given_mass / 1000)
      diagnostics.Error(source["mass"], fmt::format("the bodies that have a 'mass' already weigh {:g} kg", given_mass));
  }
  const double left = (message.has_mass() ? message.mass() : kDefaultMass) - given_mass;
  for (RagdollBody& body : bodies) {
    if (body.mass > 0) continue;
    body.mass = std::max(volume_of(body), least) *
                (message.has_mass() || given_mass == 0 ? left / other_volume : given_mass / given_volume);
  }
}

}  // namespace

void AddRagdoll(const v1::RigRagdoll& message, const Source& source, std::span<const JointScale> units,
                const BodySkin& skin, Rig& rig, Diagnostics& diagnostics) {
  POSECAST_ASSERT(std::ssize(units) == rig.skeleton().size());
  DeclaredBodies declared;
  for (const auto* entry : SortedByKey(message.bodies())) {
    const Source where = source["bodies"][entry->first];
    if (const std::optional<int> joint = FindJoint(rig.skeleton(), entry->first, where, diagnostics))
      declared[*joint] = {&entry->second, where, units[*joint]};
  }
  const RagdollGenerator generator(rig, skin);
  std::vector<int> joints;
  if (message.bodies().empty() || message.generate_others()) joints = generator.ChooseJoints();
  for (const auto& [joint, body] : declared) {
    if (std::ranges::find(joints, joint) == joints.end()) joints.push_back(joint);
  }
  std::ranges::sort(joints);
  if (joints.size() > kMaxBodies)
    return diagnostics.Error(source["bodies"],
                             fmt::format("this ragdoll has more than the limit of {} bodies", kMaxBodies));
  if (joints.empty()) return;

  rig.ragdoll = generator.MakeBodies(ShapesOfBodies(rig.skeleton(), skin, joints, declared, diagnostics));
  for (RagdollBody& body : rig.ragdoll) {
    const auto found = declared.find(body.shape.joint);
    if (found == declared.end()) continue;
    const auto& [own, where, unit] = found->second;
    if (own->has_mass()) CheckMass(own->mass(), where, diagnostics);
    body.mass = own->mass();
    if (!own->has_limits()) continue;
    if (body.parent == kNoBody) diagnostics.Error(where["limits"], "this is the root body, which turns freely");
    body.limits = ReadLimits(own->limits(), where["limits"], body.limits, diagnostics);
  }
  if (!rig.ragdoll.empty()) AssignMasses(message, source, generator, rig.ragdoll, diagnostics);
}

}  // namespace posecast
