#include "posecast/import/retarget/joint_map.h"

#include <algorithm>
#include <cstdlib>

#include "posecast/base/assert.h"

namespace posecast {
namespace {

// Returns how far along a chain the middle of each of its bones is. The last bone's, which ends at `end`, is at 1.
std::vector<double> PlacesAlong(const RigidSkeleton& skeleton, int start, std::span<const int> chain, int end) {
  std::vector<double> places;
  double travelled = 0;
  for (size_t i = 0; i < chain.size(); ++i) {
    travelled += glm::distance(skeleton.rest(i == 0 ? start : chain[i - 1]), skeleton.rest(chain[i]));
    const int next = i + 1 < chain.size() ? chain[i + 1] : end;
    places.push_back(travelled + glm::distance(skeleton.rest(chain[i]), skeleton.rest(next)) / 2);
  }
  for (double& place : places) place = places.back() > 0 ? place / places.back() : 1;
  return places;
}

// Builds the map between two humanoids.
class HumanoidMapper {
 public:
  HumanoidMapper(const Body& target, const Humanoid& to, const Body& source, const Humanoid& from)
      : target_(target.skeleton), to_(to), source_(source.skeleton), from_(from) {}

  JointMap Run() {
    Link(to_.hips, kNoJoint, SourcePelvis());
    std::vector<int> neck = to_.neck;
    neck.push_back(to_.head);
    std::vector<int> source_neck = from_.neck;
    source_neck.push_back(from_.head);
    LinkChain(to_.hips, to_.spine, neck.front(), SourcePelvis(), from_.spine, source_neck.front());
    LinkChain(to_.chest(), neck, to_.head, from_.chest(), source_neck, from_.head);
    Link(to_.jaw, to_.head, from_.jaw);
    for (const int side : {kLeft, kRight}) LinkSide(to_.sides[side], from_.sides[side]);
    return std::move(map_);
  }

 private:
  void Link(int joint, int anchor, int source) {
    if (joint != kNoJoint) map_.links.push_back({joint, anchor, source});
  }

  // Returns the source's joint that the legs turn with. Some skeletons have one below the hips, beside the spine.
  int SourcePelvis() const {
    const Skeleton& tree = source_.skeleton();
    const int parent = tree[from_.sides[kLeft].leg.upper].parent;
    const bool is_beside_spine = parent != kNoJoint && parent == tree[from_.sides[kRight].leg.upper].parent &&
                                 tree.IsAbove(from_.hips, parent) && !tree.IsAbove(parent, from_.head);
    return is_beside_spine ? parent : from_.hips;
  }

  // Links a spine or a neck, which hangs from `start` and leads to `end`. Each joint turns as the source does at the
  // same place along its own chain.
  void LinkChain(int start, std::span<const int> chain, int end, int source_start, std::span<const int> sources,
                 int source_end) {
    const std::vector<double> places = PlacesAlong(target_, start, chain, end);
    const std::vector<double> source_places = PlacesAlong(source_, source_start, sources, source_end);
    for (size_t i = 0; i < chain.size(); ++i) {
      JointLink& link = map_.links.emplace_back(JointLink{chain[i], i == 0 ? start : chain[i - 1], source_start});
      if (sources.empty()) continue;
      if (sources.size() == chain.size() || i + 1 == chain.size()) {
        link.source = sources[i + sources.size() - chain.size()];
        continue;
      }
      const size_t next = std::min<size_t>(std::ranges::lower_bound(source_places, places[i]) - source_places.begin(),
                                           sources.size() - 1);
      const double from = next == 0 ? 0 : source_places[next - 1];
      link.source = next == 0 ? source_start : sources[next - 1];
      link.second_source = sources[next];
      link.share = source_places[next] > from ? (places[i] - from) / (source_places[next] - from) : 1;
      if (link.share > 0.5) {
        std::swap(link.source, link.second_source);
        link.share = 1 - link.share;
      }
    }
  }

  void LinkSide(const HumanoidSide& to, const HumanoidSide& from) {
    Link(to.eye, to_.head, from.eye);
    Link(to.collar, to_.chest(), from.collar);
    LinkLimb(to.arm, to.collar != kNoJoint ? to.collar : to_.chest(), from.arm, SourcePalm(from.arm.end));
    // Some rigs hang the bones of the palm from the forearm, side by side.
    for (int joint = to.arm.middle + 1; joint < target_.size(); ++joint) {
      const Joint& own = target_.skeleton()[joint];
      if (own.parent == to.arm.middle && joint != to.arm.end && JointName(own.name).HasWord({"palm"}))
        Link(joint, to.arm.end, kNoJoint);
    }
    LinkLimb(to.leg, to_.hips, from.leg, from.leg.end);
    Link(to.toes, to.leg.end, from.toes);
    for (int finger = 0; finger < HumanoidSide::kFingers; ++finger) {
      const std::vector<int>& joints = to.fingers[finger];
      const std::vector<int>& sources = NearestFinger(from, finger);
      for (size_t i = 0; i < joints.size(); ++i)
        Link(joints[i], i == 0 ? to.arm.end : joints[i - 1], i < sources.size() ? sources[i] : kNoJoint);
    }
  }

  // Returns the source's finger for the target's `finger`. A mitten's one finger moves all four.
  static const std::vector<int>& NearestFinger(const HumanoidSide& from, int finger) {
    int nearest = finger;
    for (int other = 1; other < HumanoidSide::kFingers && finger != HumanoidSide::kThumb; ++other) {
      if (!from.fingers[other].empty() &&
          (from.fingers[nearest].empty() || std::abs(other - finger) < std::abs(nearest - finger)))
        nearest = other;
    }
    return from.fingers[nearest];
  }

  // Returns the joint that turns the source's palm. KayKit and CMU have a hand joint below the wrist.
  int SourcePalm(int wrist) const {
    const Skeleton& tree = source_.skeleton();
    if (!JointName(tree[wrist].name).Contains({"wrist"})) return wrist;
    for (int joint = wrist + 1; joint < tree.size(); ++joint) {
      if (tree[joint].parent == wrist && JointName(tree[joint].name).HasWord({"hand"})) return joint;
    }
    return wrist;
  }

  void LinkLimb(const HumanoidLimb& to, int anchor, const HumanoidLimb& from, int source_end) {
    // Where an upper arm or a thigh is several joints in a row, only the last has all of its twist.
    const int last_of_upper = source_.skeleton()[from.middle].parent;
    Link(to.upper, anchor, source_.skeleton().IsAbove(from.upper, last_of_upper) ? last_of_upper : from.upper);
    Link(to.middle, to.upper, from.middle);
    Link(to.end, to.middle, source_end);
    LinkTwists(to.upper, to.middle, to.upper);
    LinkTwists(to.middle, to.end, to.end);
  }

  // Links the twist joints on the bone from `bone` to `next`. Those on a forearm or a shin follow the hand or the foot
  // the more, the nearer they are to it. Those on an upper arm or a thigh stay behind, the nearer they are to the body.
  void LinkTwists(int bone, int next, int twisted) {
    const Skeleton& tree = target_.skeleton();
    const glm::dvec3 along = target_.rest(next) - target_.rest(bone);
    for (int joint = bone + 1; joint < tree.size(); ++joint) {
      if (!tree.IsAbove(bone, joint) || joint == next || tree.IsAbove(next, joint)) continue;
      const bool is_in_row = tree.IsAbove(joint, next);
      if (is_in_row ? twisted == bone : !JointName(tree[joint].name).is_twist()) continue;
      const double place =
          std::clamp(glm::dot(target_.rest(joint) - target_.rest(bone), along) / glm::dot(along, along), 0.0, 1.0);
      map_.twists.push_back({joint, bone, next, twisted, twisted == bone ? place - 1 : place});
    }
  }

  const RigidSkeleton& target_;
  const Humanoid& to_;
  const RigidSkeleton& source_;
  const Humanoid& from_;
  JointMap map_;
};

// Returns the nearest joint above `joint` that has a link, or kNoJoint.
int LinkedAncestor(const Skeleton& skeleton, const JointMap& map, int joint) {
  do {
    joint = skeleton[joint].parent;
  } while (joint != kNoJoint && map.Find(joint) == nullptr);
  return joint;
}

// The linked joint whose bone passes nearest to a point in the rest pose.
struct NearestBone {
  int joint = kNoJoint;
  double distance = HUGE_VAL;
};

NearestBone FindNearestBone(const RigidSkeleton& skeleton, std::span<const JointLink> links, const glm::dvec3& point) {
  NearestBone nearest;
  const auto consider = [&](int joint, double distance) {
    if (distance < nearest.distance) nearest = {joint, distance};
  };
  // A point that is on a joint belongs to that joint, and not to the bone that ends there.
  constexpr double kJointPreference = 0.9;
  for (const JointLink& link : links) {
    consider(link.joint, kJointPreference * glm::distance(point, skeleton.rest(link.joint)));
    if (link.anchor == kNoJoint) continue;
    const glm::dvec3 start = skeleton.rest(link.anchor);
    const glm::dvec3 bone = skeleton.rest(link.joint) - start;
    if (const double along = glm::dot(point - start, bone); along > 0 && along < 0.95 * glm::dot(bone, bone))
      consider(link.anchor, glm::distance(point, start + bone * (along / glm::dot(bone, bone))));
  }
  return nearest;
}

}  // namespace

const JointLink* JointMap::Find(int joint) const {
  const auto found = std::ranges::find(links, joint, &JointLink::joint);
  return found != links.end() ? &*found : nullptr;
}

JointMap MapHumanoids(const Body& target, const Body& source) {
  if (!target.humanoid || !source.humanoid) return {};
  return HumanoidMapper(target, *target.humanoid, source, *source.humanoid).Run();
}

void AddPairs(const RigidSkeleton& target, std::span<const JointPair> pairs, JointMap& map) {
  POSECAST_ASSERT(!map.links.empty() && std::ranges::is_sorted(pairs, {}, &JointPair::target));
  const Skeleton& tree = target.skeleton();
  std::vector<JointPair> loose;
  for (const JointPair& pair : pairs) {
    std::erase_if(map.twists, [&](const TwistLink& twist) { return twist.joint == pair.target; });
    if (const auto link = std::ranges::find(map.links, pair.target, &JointLink::joint); link != map.links.end()) {
      *link = {link->joint, link->anchor, pair.source};
    } else if (pair.source != kNoJoint && !tree.IsAbove(pair.target, map.links.front().joint)) {
      const int anchor = LinkedAncestor(tree, map, pair.target);
      anchor != kNoJoint ? map.links.push_back({pair.target, anchor, pair.source}) : loose.push_back(pair);
    }
  }
  // These hang from outside the body, as a foot does that is its own IK target.
  const size_t in_body = map.links.size();
  for (const auto [joint, source] : loose) {
    int anchor = LinkedAncestor(tree, map, joint);
    if (anchor == kNoJoint)
      anchor = FindNearestBone(target, std::span(map.links).first(in_body), target.rest(joint)).joint;
    map.links.push_back({joint, anchor, source});
  }
}

void AddAccessories(const Skeleton& target, const Skeleton& source, JointMap& map) {
  constexpr float kAlikeRotations = 0.96f;  // The dot product of two quaternions that are about 30 degrees apart.
  std::vector<int> sources(target.size(), kNoJoint);
  for (const JointLink& link : map.links) sources[link.joint] = link.source;
  for (int joint = 0; joint < target.size(); ++joint) {
    const Joint& own = target[joint];
    const std::optional<int> namesake = source.Find(own.name);
    if (!namesake || own.parent == kNoJoint || map.Find(joint) != nullptr ||
        std::ranges::count(map.twists, joint, &TwistLink::joint) > 0)
      continue;
    const Joint& other = source[*namesake];
    const auto hangs_from_it = [&](const JointLink& link) { return target.IsAbove(joint, link.joint); };
    if (other.parent == kNoJoint || sources[own.parent] != other.parent ||
        std::ranges::any_of(map.links, hangs_from_it) ||
        std::abs(glm::dot(own.rest.rotation, other.rest.rotation)) < kAlikeRotations)
      continue;
    sources[joint] = *namesake;
    map.accessories.push_back({joint, *namesake});
  }
}

void AddFollowers(const Body& target, const Mesh& mesh, std::span<const Binding> bindings, JointMap& map) {
  const Skeleton& tree = target.skeleton.skeleton();
  std::vector<bool> moves_skin(tree.size());
  for (const MeshPart& part : mesh.parts) {
    for (const Vertex& vertex : part.vertices) {
      for (int i = 0; i < 4; ++i) {
        if (const int joint = bindings[vertex.bindings[i]].joint; vertex.weights[i] > 0 && joint != kNoJoint)
          moves_skin[joint] = true;
      }
    }
  }
  const size_t in_body = map.links.size();
  for (int joint = 0; joint < tree.size(); ++joint) {
    if (map.Find(joint) != nullptr || LinkedAncestor(tree, map, joint) != kNoJoint) continue;
    const glm::dvec3 place = target.skeleton.rest(joint);
    const auto [anchor, distance] = FindNearestBone(target.skeleton, std::span(map.links).first(in_body), place);
    const JointName name(tree[joint].name);
    const bool is_ik_target = name.HasWord({"ik"}) && name.side() != kNoSide && name.Contains({"hand", "foot"}) &&
                              glm::distance(place, target.skeleton.rest(anchor)) < 0.02 * target.leg_length;
    // A root that moves a few vertices must still stay on the ground.
    const bool is_root = tree.IsAbove(joint, target.hips) && place.y < target.AnkleHeight() + 0.3 * target.leg_length;
    if (is_ik_target || (moves_skin[joint] && !is_root && distance < 0.5 * target.leg_length))
      map.links.push_back({joint, anchor});
  }
}

}  // namespace posecast
