#include "posecast/import/formats/gltf/hierarchy.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>
#include <tuple>

#include <glm/gtc/type_ptr.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/rig/references.h"

namespace posecast::gltf {
namespace {

constexpr int kNoNode = -1;

struct NodeFacts {
  int parent = kNoNode;
  Transform rest;
  bool skinned = false;
  bool animated = false;
  bool above_skin = false;
  bool above_joint = false;
};

absl::StatusOr<Transform> ReadRest(const tinygltf::Node& node, size_t index) {
  const auto fits = [](const std::vector<double>& numbers, size_t size) {
    return (numbers.empty() || numbers.size() == size) &&
           std::ranges::all_of(numbers, [](double number) { return std::abs(number) <= kMaxDistance; });
  };
  if (!fits(node.matrix, 16) || !fits(node.translation, 3) || !fits(node.rotation, 4) || !fits(node.scale, 3)) {
    return Invalid("node {} has a malformed transform", index);
  }

  Transform rest;
  if (!node.matrix.empty()) {
    const glm::mat4 matrix = glm::make_mat4(node.matrix.data());
    rest = Decompose(matrix);
    const glm::mat4 rebuilt = ToMatrix(rest);
    for (int axis = 0; axis < 3; ++axis) {
      if (glm::determinant(matrix) != 0 &&
          glm::distance(rebuilt[axis], matrix[axis]) > 2e-3 * std::abs(rest.scale[axis])) {
        return Invalid("node {} has a sheared matrix, which glTF does not allow; apply its transform and export again",
                       index);
      }
    }
  }
  if (!node.translation.empty()) rest.translation = glm::make_vec3(node.translation.data());
  if (!node.scale.empty()) rest.scale = glm::make_vec3(node.scale.data());
  if (const auto& q = node.rotation; !q.empty()) rest.rotation = glm::normalize(glm::dquat(q[3], q[0], q[1], q[2]));
  rest.scale = WithoutScaleNoise(rest.scale);
  return rest;
}

absl::StatusOr<std::vector<NodeFacts>> ReadFacts(const Document& document) {
  std::vector<NodeFacts> facts(document.nodes.size());
  for (size_t node = 0; node < facts.size(); ++node) {
    POSECAST_ASSIGN(facts[node].rest, ReadRest(document.nodes[node], node));
    for (const int child : document.nodes[node].children) {
      POSECAST_TRY(CheckIndex(fmt::format("node {}", node), "node", child, facts));
      if (facts[child].parent != kNoNode) return Invalid("node {} has two parents", child);
      facts[child].parent = static_cast<int>(node);
    }
  }
  for (size_t skin = 0; skin < document.skins.size(); ++skin) {
    for (const int node : document.skins[skin].joints) {
      POSECAST_TRY(CheckIndex(fmt::format("skin {}", skin), "node", node, facts));
      facts[node].skinned = true;
    }
  }
  for (size_t animation = 0; animation < document.animations.size(); ++animation) {
    const std::string owner = fmt::format("animation {}", animation);
    for (const tinygltf::AnimationChannel& channel : document.animations[animation].channels) {
      POSECAST_TRY(CheckIndex(owner, "node", channel.target_node, facts));
      if (PropertyOf(channel)) facts[channel.target_node].animated = true;
    }
  }
  return facts;
}

absl::StatusOr<std::vector<int>> BreadthFirst(const Document& document, const std::vector<NodeFacts>& facts) {
  std::vector<int> order;
  for (int node = 0; node < std::ssize(facts); ++node) {
    if (facts[node].parent == kNoNode) order.push_back(node);
  }
  for (size_t next = 0; next < order.size(); ++next) {
    const std::vector<int>& children = document.nodes[order[next]].children;
    order.insert(order.end(), children.begin(), children.end());
  }
  if (order.size() < facts.size()) return Invalid("its nodes form a cycle: a node is its own ancestor");
  return order;
}

// Returns the nodes of a scene, at any depth. The nodes must form no cycle.
absl::StatusOr<std::set<int>> NodesOfScene(const Document& document, size_t scene) {
  std::set<int> nodes;
  std::vector<int> open = document.scenes[scene].nodes;
  while (!open.empty()) {
    const int node = open.back();
    open.pop_back();
    POSECAST_TRY(CheckIndex(fmt::format("scene {}", scene), "node", node, document.nodes));
    const std::vector<int>& children = document.nodes[node].children;
    if (nodes.insert(node).second) open.insert(open.end(), children.begin(), children.end());
  }
  return nodes;
}

// Marks the nodes of the default scene; or if another scene has a skeleton and the default has none, of that one.
absl::Status MarkScene(const Document& document, std::span<const NodeFacts> facts, std::span<Hierarchy::Node> nodes) {
  if (document.scenes.empty()) {
    for (Hierarchy::Node& node : nodes) node.in_scene = true;
    return absl::OkStatus();
  }
  const int default_scene = std::max(document.defaultScene, 0);
  POSECAST_TRY(CheckIndex("the file", "scene", default_scene, document.scenes));
  std::set<int> chosen;
  std::tuple<bool, bool, bool> best_claim;
  for (int scene = 0; scene < std::ssize(document.scenes); ++scene) {
    absl::StatusOr<std::set<int>> own = NodesOfScene(document, scene);
    if (!own.ok() && scene == default_scene) return own.status();
    if (!own.ok()) continue;
    for (const int node : *own) nodes[node].is_left_out = true;
    const bool has_skin =
        std::ranges::any_of(*own, [&](int node) { return facts[node].skinned || document.nodes[node].skin != -1; });
    const bool is_animated = std::ranges::any_of(*own, [&](int node) { return facts[node].animated; });
    const std::tuple claim(has_skin, has_skin || is_animated, scene == default_scene && !own->empty());
    if (claim > best_claim || (chosen.empty() && !own->empty())) {
      best_claim = claim;
      chosen = *std::move(own);
    }
  }

  // A skin of the scene keeps its joints, whichever scene lists them.
  std::set<int> skins;
  const auto keep = [&](int node) {
    while (node != kNoNode && std::exchange(nodes[node].is_left_out, false)) node = facts[node].parent;
  };
  for (const int node : chosen) {
    nodes[node].in_scene = true;
    keep(node);
    skins.insert(document.nodes[node].skin);
  }
  for (const int skin : skins) {
    if (skin >= 0 && skin < std::ssize(document.skins)) std::ranges::for_each(document.skins[skin].joints, keep);
  }
  return absl::OkStatus();
}

// Leaves out each tree of nodes that is in no scene and holds only a skin that the scene does not use. A scene without
// a skin of its own keeps them all. `order` has parents first.
void MarkStraySkins(const Document& document, std::span<const NodeFacts> facts, std::span<const int> order,
                    std::span<Hierarchy::Node> nodes) {
  std::vector<int> top_of(facts.size());
  std::set<int> used_tops;
  std::set<int> used_skins;
  for (const int node : order) {
    top_of[node] = facts[node].parent == kNoNode ? node : top_of[facts[node].parent];
    if (!nodes[node].in_scene) continue;
    used_tops.insert(top_of[node]);
    used_skins.insert(document.nodes[node].skin);
  }
  std::set<int> stray_tops;
  bool has_own_skin = false;
  for (int skin = 0; skin < std::ssize(document.skins); ++skin) {
    const std::vector<int>& joints = document.skins[skin].joints;
    const bool is_used =
        used_skins.contains(skin) || std::ranges::any_of(joints, [&](int node) { return nodes[node].in_scene; });
    has_own_skin |= is_used;
    for (const int node : joints) (is_used ? used_tops : stray_tops).insert(top_of[node]);
  }
  for (const int node : order)
    nodes[node].is_left_out |= has_own_skin && stray_tops.contains(top_of[node]) && !used_tops.contains(top_of[node]);
}

bool IsSwitchedOff(const tinygltf::Node& node) {
  const auto visibility = node.extensions.find("KHR_node_visibility");
  return visibility != node.extensions.end() && visibility->second.Has("visible") &&
         visibility->second.Get("visible") == tinygltf::Value(false);
}

// Skins' joints in their own order, then the other nodes in the file's. The earlier has the better claim, to a name
// and to being the root.
std::vector<int> ByClaim(const Document& document) {
  std::vector<int> nodes;
  for (const tinygltf::Skin& skin : document.skins) nodes.insert(nodes.end(), skin.joints.begin(), skin.joints.end());
  const size_t skinned = nodes.size();
  nodes.resize(skinned + document.nodes.size());
  std::iota(nodes.begin() + static_cast<ptrdiff_t>(skinned), nodes.end(), 0);
  return nodes;
}

bool HasVisibleAncestor(const std::vector<Joint>& joints, int joint) {
  do {
    joint = joints[joint].parent;
  } while (joint != kNoJoint && joints[joint].hidden);
  return joint != kNoJoint;
}

}  // namespace

std::optional<Curve::Property> PropertyOf(const tinygltf::AnimationChannel& channel) {
  if (channel.target_path == "translation") return Curve::Property::kTranslation;
  if (channel.target_path == "rotation") return Curve::Property::kRotation;
  if (channel.target_path == "scale") return Curve::Property::kScale;
  return std::nullopt;
}

absl::StatusOr<Hierarchy> ReadHierarchy(const Document& document) {
  POSECAST_ASSIGN(std::vector<NodeFacts> facts, ReadFacts(document));
  POSECAST_ASSIGN(const std::vector<int> order, BreadthFirst(document, facts));
  if (order.empty()) return Invalid("it has no nodes");
  const bool is_static =
      std::ranges::none_of(facts, [](const NodeFacts& node) { return node.skinned || node.animated; });
  Hierarchy hierarchy{.nodes = std::vector<Hierarchy::Node>(facts.size())};
  POSECAST_TRY(MarkScene(document, facts, hierarchy.nodes));
  MarkStraySkins(document, facts, order, hierarchy.nodes);
  for (const int node : std::views::reverse(order)) {
    if (hierarchy.nodes[node].is_left_out) {
      hierarchy.leaves_out_joints |= is_static || facts[node].skinned || facts[node].animated;
      facts[node].skinned = facts[node].animated = false;
    }
    if (const NodeFacts& own = facts[node]; own.parent != kNoNode) {
      facts[own.parent].above_skin |= own.skinned || own.above_skin;
      facts[own.parent].above_joint |= own.skinned || own.animated || own.above_joint;
    }
  }

  std::vector<Joint> joints;
  std::vector<int> joint_of(facts.size(), kNoJoint);
  for (const int index : order) {
    const NodeFacts& own = facts[index];
    const Hierarchy::Node above = own.parent == kNoNode ? Hierarchy::Node() : hierarchy.nodes[own.parent];
    Hierarchy::Node& node = hierarchy.nodes[index];
    node.is_switched_off = above.is_switched_off || IsSwitchedOff(document.nodes[index]);
    const bool visible = (is_static && !node.is_left_out) || own.skinned || (own.animated && !own.above_skin);
    if (visible || own.animated || (own.above_joint && own.rest != Transform())) {
      node.joint = joint_of[index] = static_cast<int>(joints.size());
      joints.push_back({.parent = above.joint, .rest = own.rest, .hidden = !visible});
    } else {
      node.joint = above.joint;
      node.offset = above.offset * ToMatrix(own.rest);
    }
  }
  if (joints.size() > kMaxJoints) return Invalid("it has {} joints, over the limit of {}", joints.size(), kMaxJoints);

  std::set<std::string> taken;
  std::optional<int> root;
  for (const int node : ByClaim(document)) {
    const int joint = std::exchange(joint_of[node], kNoJoint);
    if (joint == kNoJoint) continue;
    joints[joint].name = UniqueName(document.nodes[node].name, "node", node, taken);
    if (!root && !joints[joint].hidden && !HasVisibleAncestor(joints, joint)) root = joint;
  }
  hierarchy.default_root = root.value_or(0);
  hierarchy.skeleton = Skeleton(std::move(joints));
  return hierarchy;
}

}  // namespace posecast::gltf
