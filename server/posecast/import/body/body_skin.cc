#include "posecast/import/body/body_skin.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "posecast/import/body/creature.h"
#include "posecast/import/body/helper_joints.h"
#include "posecast/import/body/prop_joints.h"
#include "posecast/import/model/model.h"
#include "posecast/import/model/pose_error.h"

namespace posecast {
namespace {

// These are fractions of the skeleton's size (PoseError::extent()).
constexpr double kTouchingGap = 0.005;  // Boxes that are this close count as touching.
constexpr double kThinnestLimb = 0.04;  // A thinner limb is treated as being this thick.

// One vertex of the mesh. A *piece* is a connected component of the mesh.
struct SkinPoint {
  glm::dvec3 position;
  int joint;     // The joint with the greatest skin weight.
  size_t piece;  // The index of the piece's representative point, for union-find.
};

// A bounding box that is aligned with a joint's axes, in metres from the joint.
struct SkinBox {
  void Add(const SkinBox& other) {
    min = glm::min(min, other.min);
    max = glm::max(max, other.max);
  }

  bool empty() const { return min.x > max.x; }
  double length() const { return std::max({max.x - min.x, max.y - min.y, max.z - min.z}); }
  double thickness() const { return std::min({max.x - min.x, max.y - min.y, max.z - min.z}); }
  // Returns the distance between the two boxes, which is 0 if they touch.
  double GapTo(const SkinBox& other) const {
    return glm::length(glm::max(glm::max(min - other.max, other.min - max), 0.0));
  }
  // Returns how far this box sticks out of `other`.
  double OverhangFrom(const SkinBox& other) const {
    return glm::length(glm::max(glm::max(other.min - min, max - other.max), 0.0));
  }

  glm::dvec3 min{HUGE_VAL};
  glm::dvec3 max{-HUGE_VAL};
};

// Returns the mesh's vertices in the rest pose, grouped into pieces by union-find. It leaves out those that no joint
// moves.
std::vector<SkinPoint> FindSkinPoints(const RigInfo& rig, const Mesh& mesh, std::span<const glm::mat4> rest) {
  std::vector<SkinPoint> points;
  const auto find = [&](size_t point) {
    while (points[point].piece != point) point = points[point].piece = points[points[point].piece].piece;
    return point;
  };
  const auto join = [&](size_t a, size_t b) {
    const size_t piece = find(b);
    points[find(a)].piece = piece;
  };
  for (const MeshPart& part : mesh.parts) {
    const size_t first = points.size();
    for (const Vertex& vertex : part.vertices) {
      const auto heaviest =
          static_cast<int>(std::max_element(&vertex.weights.x, &vertex.weights.x + 4) - &vertex.weights.x);
      const auto& [joint, inverse_bind] = rig.bindings[vertex.bindings[heaviest]];
      const glm::dvec3 point =
          joint != kNoJoint ? rest[joint] * (inverse_bind * glm::vec4(vertex.position, 1)) : glm::vec4(0.0f);
      const bool is_finite = glm::length(point) < 1e9;
      points.push_back({is_finite ? point : glm::dvec3(0.0), is_finite ? joint : kNoJoint, points.size()});
    }
    for (size_t at = 0; at < part.indices.size(); ++at)
      join(first + part.indices[at], first + part.indices[at - at % 3]);
  }

  // Also join vertices that coincide, since exporters split a vertex at each hard edge, and at each seam of a texture
  // or a material.
  std::vector<size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](size_t i) {
    return std::tie(points[i].joint, points[i].position.x, points[i].position.y, points[i].position.z);
  };
  std::ranges::sort(order, {}, key);
  for (size_t i = 1; i < order.size(); ++i) {
    if (key(order[i]) == key(order[i - 1]) && points[order[i]].joint != kNoJoint) join(order[i], order[i - 1]);
  }
  for (size_t i = 0; i < points.size(); ++i) points[i].piece = find(i);
  std::erase_if(points, [](const SkinPoint& point) { return point.joint == kNoJoint; });
  return points;
}

// Finds the pieces of a mesh that are props, such as a sword, and not part of the body. A piece can be a prop only if
// it is *confined*: moved by only one joint, or by only one hand and its fingers. That joint or hand is its *holder*.
class PropFinder {
 public:
  PropFinder(const Skeleton& skeleton, const BodyParts& parts, std::span<const glm::mat4> rest,
             std::span<const SkinPoint> points)
      : skeleton_(skeleton), parts_(parts), rest_(rest), extent_(PoseError(skeleton).extent()), holders_(rest.size()) {
    std::iota(holders_.begin(), holders_.end(), 0);
    for (int joint = 0; joint < skeleton.size(); ++joint) {
      axes_.push_back(glm::transpose(glm::mat3_cast(glm::dquat(Decompose(rest[joint]).rotation))));
      if (const int parent = skeleton[joint].parent; parent != kNoJoint && IsHand(holders_[parent]))
        holders_[joint] = holders_[parent];
    }
    for (const SkinPoint& point : points) {
      Piece& piece = pieces_.try_emplace(point.piece, Piece{point.joint}).first->second;
      piece.is_rigid &= point.joint == piece.joint;
      piece.is_confined &= holders_[point.joint] == holders_[piece.joint];
    }
  }

  // Whether the whole piece that has `point` follows a single joint.
  bool IsRigid(const SkinPoint& point) const { return pieces_.at(point.piece).is_rigid; }
  bool IsProp(const SkinPoint& point) const { return pieces_.at(point.piece).is_prop; }

  // Decides which pieces are props. Call it before IsProp.
  void FindProps(std::span<const SkinPoint> points, const std::vector<bool>& is_helper) {
    std::vector<SkinBox> smooth(rest_.size());
    for (const SkinPoint& point : points) {
      if (is_helper[point.joint]) continue;
      Piece& piece = pieces_.at(point.piece);
      const int holder = holders_[point.joint];
      (piece.is_confined ? piece.box : smooth[holder]).Add(BoxAt(holder, point.position));
      if (piece.is_confined) piece.points.push_back(point.position);
    }
    std::vector<std::vector<Piece*>> held(rest_.size());
    for (auto& [id, piece] : pieces_) {
      if (piece.box.empty()) continue;
      piece.shape = OrientedBox(piece.points, glm::transpose(axes_[holders_[piece.joint]]));
      held[holders_[piece.joint]].push_back(&piece);
    }
    for (int holder = 0; holder < skeleton_.size(); ++holder) {
      if (held[holder].empty()) continue;
      if (IsHand(holder)) MarkTooLongForHand(holder, held[holder]);
      MarkOverhanging(CoreBoxOf(holder, smooth[holder], held[holder], is_helper), held[holder]);
      if (IsHand(holder)) MarkRestOfProps(holder, held[holder]);
    }
  }

 private:
  // What is known of one connected piece of the mesh.
  struct Piece {
    int joint;                // One of the joints that move the piece.
    bool is_rigid = true;     // Whether only that joint moves it.
    bool is_confined = true;  // Whether all its joints have the same holder.
    bool is_prop = false;
    // These are empty unless the piece is confined. `box` says where it is on its holder, and `shape` how slim it is.
    std::vector<glm::dvec3> points;
    SkinBox box;
    OrientedBox shape;
  };

  bool IsHand(int joint) const { return std::ranges::find(parts_.hands, joint) != parts_.hands.end(); }

  // Returns a zero-size box at the model-space `position`, in the axes of `holder`.
  SkinBox BoxAt(int holder, const glm::dvec3& position) const {
    const glm::dvec3 local = axes_[holder] * (position - glm::dvec3(rest_[holder][3]));
    return {local, local};
  }

  // Marks as props the `pieces` that reach too far from the wrist to be part of `hand`. A large fist is exempt. Unlike
  // a club, a fist starts at the wrist, and is either round, or thick and in line with the forearm.
  void MarkTooLongForHand(int hand, std::span<Piece* const> pieces) const {
    const double reach = HandReach(skeleton_, rest_, hand);
    const SkinBox wrist = BoxAt(hand, rest_[hand][3]);
    const glm::dvec3 forearm = rest_[hand][3] - rest_[skeleton_[hand].parent][3];
    for (Piece* piece : pieces) {
      const OrientedBox& shape = piece->shape;
      const glm::dvec3 outwards = shape.middle() - glm::dvec3(rest_[hand][3]);
      const bool is_in_line = glm::dot(outwards, forearm) >= 0.7 * glm::length(outwards) * glm::length(forearm);
      const bool has_fist_shape = shape.thickness() > 0.7 * shape.length() || (is_in_line && !IsSlim(shape));
      const bool is_fist = piece->box.GapTo(wrist) < reach / 4 && shape.length() < 2 * reach &&
                           (!piece->is_rigid || (piece->joint == hand && has_fist_shape));
      piece->is_prop = piece->box.OverhangFrom(wrist) > reach && !is_fist;
    }
  }

  // Returns a box around the part of the body at `holder`, so that props can be found by how far they stick out of it.
  // The box covers the holder's bones and `smooth`, which bounds the skin that it shares with other joints. A part such
  // as the head may be a separate piece, so the box may also cover the thickest of the `pieces` around the bones.
  SkinBox CoreBoxOf(int holder, const SkinBox& smooth, std::span<Piece* const> pieces,
                    const std::vector<bool>& is_helper) const {
    SkinBox bones = BoxAt(holder, rest_[holder][3]);
    for (int joint = holder + 1; joint < skeleton_.size() && !IsHand(holder); ++joint) {
      if (skeleton_[joint].parent == holder && !is_helper[joint]) bones.Add(BoxAt(holder, rest_[joint][3]));
    }
    const glm::dvec3 middle = (bones.min + bones.max) / 2.0;
    const auto surrounds_bones = [&](const SkinBox& box) {
      return !box.empty() && box.GapTo({middle, middle}) <= box.thickness() / 4 + kTouchingGap * extent_;
    };
    SkinBox core = bones;
    core.Add(smooth);
    const bool is_end = holder == parts_.head || bones.length() == 0;
    if (surrounds_bones(smooth) && (!is_end || (IsHand(holder) && smooth.length() > 2 * smooth.thickness())))
      return core;

    const Piece* best = nullptr;
    const glm::dvec3 middle_in_model = glm::dvec3(rest_[holder][3]) + middle * axes_[holder];
    const auto rank = [&](const Piece* piece) {
      const double thickness = piece->shape.thickness();
      return std::pair(piece->shape.GapTo(middle_in_model) <= thickness / 4 + kTouchingGap * extent_, thickness);
    };
    for (const Piece* piece : pieces) {
      if (!piece->is_prop && (best == nullptr || rank(piece) > rank(best))) best = piece;
    }
    if (best != nullptr && (smooth.empty() || rank(best).first)) core.Add(best->box);
    return core;
  }

  // Marks as props the `pieces` that are large and slim, and stick out far from `core`, the body's box. Also marks the
  // small pieces that stick out and touch a prop, since they are its fittings.
  void MarkOverhanging(const SkinBox& core, std::span<Piece* const> pieces) const {
    // On a thin limb, a piece need only stick out by as much as the limb is thick.
    const double far =
        std::max(core.length() / 3, std::clamp(core.thickness(), kThinnestLimb * extent_, kLeastOverhang * extent_));
    const auto overhangs = [&](const Piece* piece) { return piece->box.OverhangFrom(core) > far; };
    SkinBox props;
    for (Piece* piece : pieces) {
      piece->is_prop |= overhangs(piece) && IsSlim(piece->shape) && piece->shape.length() >= kSmallestProp * extent_;
      if (piece->is_prop) props.Add(piece->box);
    }
    for (Piece* piece : pieces)
      piece->is_prop |= !props.empty() && overhangs(piece) && piece->box.GapTo(props) <= kTouchingGap * extent_;
  }

  // If a joint below `hand` carries a prop, marks that joint's other slim pieces as props too: a joint that carries a
  // blade also carries its hilt.
  static void MarkRestOfProps(int hand, std::span<Piece* const> pieces) {
    std::set<int> prop_joints;
    for (const Piece* piece : pieces) {
      if (piece->is_prop && piece->is_rigid && piece->joint != hand) prop_joints.insert(piece->joint);
    }
    for (Piece* piece : pieces)
      piece->is_prop |= piece->is_rigid && prop_joints.contains(piece->joint) && IsSlim(piece->shape);
  }

  const Skeleton& skeleton_;
  const BodyParts& parts_;
  std::span<const glm::mat4> rest_;
  double extent_;
  std::vector<int> holders_;      // For each joint, the hand that it is in, or else itself.
  std::vector<glm::dmat3> axes_;  // The rotation from model space to each joint's axes.
  std::map<size_t, Piece> pieces_;
};

}  // namespace

BodySkin BodySkin::Of(const RigInfo& rig, const Mesh& mesh) {
  const std::vector<glm::mat4> rest = RestMatrices(rig.skeleton);
  const BodyParts parts = BodyParts::Of(rig.skeleton);
  const std::vector<SkinPoint> points = FindSkinPoints(rig, mesh, rest);
  PropFinder finder(rig.skeleton, parts, rest, points);
  std::vector<SkinKind> kinds(rest.size(), SkinKind::kNone);
  std::vector<std::vector<glm::dvec3>> whole(rest.size());
  for (const SkinPoint& point : points) {
    kinds[point.joint] = std::max(kinds[point.joint], finder.IsRigid(point) ? SkinKind::kRigid : SkinKind::kSmooth);
    whole[point.joint].push_back(point.position);
  }

  BodySkin skin{.is_helper = FindHelperJoints(rig.skeleton, parts, kinds)};
  skin.body.resize(rest.size());
  skin.props.resize(rest.size());
  // Only a creature carries props. In the rig of a sword, the blade sticks out of the hilt, but is as much a part of
  // the sword.
  if (!parts.hands.empty() || IsCreature(rig.skeleton, parts)) {
    MarkPropJoints(rig.skeleton, parts, kinds, whole, skin.is_helper);
    finder.FindProps(points, skin.is_helper);
  }
  for (const SkinPoint& point : points)
    (skin.is_helper[point.joint] || finder.IsProp(point) ? skin.props : skin.body)[point.joint].push_back(
        point.position);
  return skin;
}

}  // namespace posecast
