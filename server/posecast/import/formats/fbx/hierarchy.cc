#include "posecast/import/formats/fbx/hierarchy.h"

#include <cmath>
#include <set>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/import/text.h"

namespace posecast::fbx {
namespace {

using Inheritance = NodeProperties::Inheritance;

// Scales of smaller magnitude are clamped to this, so that it is safe to divide by them.
constexpr float kMinScale = 1e-5f;

bool IsUniform(const glm::vec3& scale) { return scale.x == scale.y && scale.x == scale.z; }

// Whether the node is marked as a limb, or a skin uses it.
bool IsBone(const Object& node) {
  const auto is_limb = [](const Object& object) {
    return object.type == "LimbNode" || object.type == "Limb" || object.type == "Root";
  };
  const Object* attribute = node.Child("NodeAttribute");
  return is_limb(node) || (attribute != nullptr && is_limb(*attribute)) ||
         std::ranges::any_of(node.parents, [](const Link& link) { return link.object->type == "Cluster"; });
}

const Object* ParentOf(const Object& node) {
  for (const auto& [object, property] : node.parents) {
    if (object->kind == "Model" && property.empty()) return object;
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<Hierarchy> Hierarchy::Read(const Scene& scene) {
  Hierarchy hierarchy;
  POSECAST_TRY(hierarchy.ReadNodes(scene));
  POSECAST_ASSIGN(std::vector<Take> takes, ReadTakes(scene, hierarchy.node_indices_));
  hierarchy.is_animated_.resize(hierarchy.nodes_.size());
  for (const Take& take : takes) {
    for (const auto& [node, tracks] : take.tracks) hierarchy.is_animated_[node] = true;
  }
  hierarchy.takes_ = std::make_shared<const std::vector<Take>>(std::move(takes));
  hierarchy.FindNonuniformScales();
  POSECAST_TRY(hierarchy.MakeSkeleton());
  return hierarchy;
}

absl::Status Hierarchy::ReadNodes(const Scene& scene) {
  const std::vector<const Object*> all = scene.All("Model");
  if (all.empty()) return Invalid("it has no nodes");
  std::map<const Object*, std::vector<const Object*>> children;
  for (const Object* object : all) children[ParentOf(*object)].push_back(object);
  objects_ = children[nullptr];
  nodes_.resize(objects_.size());
  for (size_t next = 0; next < objects_.size(); ++next) {
    node_indices_[objects_[next]] = next;
    POSECAST_ASSIGN(nodes_[next].properties, NodeProperties::Read(*objects_[next]));
    const std::vector<const Object*>& below = children[objects_[next]];
    objects_.insert(objects_.end(), below.begin(), below.end());
    nodes_.resize(objects_.size(), {next});
  }
  if (objects_.size() < all.size()) return Invalid("its nodes form a cycle: a node is its own ancestor");
  return absl::OkStatus();
}

void Hierarchy::FindNonuniformScales() {
  for (const Take& take : *takes_) {
    for (const auto& [node, tracks] : take.tracks) {
      std::vector<Take::Track> scaling;
      std::ranges::copy_if(tracks, std::back_inserter(scaling),
                           [](const Take::Track& track) { return track.property == NodeProperties::kScaling; });
      std::vector<float> times = take.KeyTimes(scaling);
      times.push_back(static_cast<float>(take.duration));
      double last = 0;
      for (const double time : times) {
        for (const double share : {0.0, 0.4, 1.0}) {
          NodeProperties properties = nodes_[node].properties;
          take.Apply(scaling, glm::mix(last, time, share), StepSide::kAfter, properties);
          nodes_[node].has_nonuniform_scale |=
              !IsUniform(WithoutScaleNoise(properties.vectors[NodeProperties::kScaling]));
        }
        last = time;
      }
    }
  }
  std::vector<bool> inherits_nonuniform(nodes_.size());
  for (size_t index = 0; index < nodes_.size(); ++index) {
    Node& node = nodes_[index];
    const Inheritance inheritance = node.properties.inheritance;
    if (node.parent != kNoNode && inheritance != Inheritance::kAsMatrices) {
      node.has_unscaler = nodes_[node.parent].has_nonuniform_scale;
      inherits_nonuniform[index] =
          inheritance == Inheritance::kAlongOwnAxes ? node.has_unscaler : inherits_nonuniform[node.parent];
    }
    node.has_nonuniform_scale |= inherits_nonuniform[index] || !IsUniform(node.properties.Local().scale);
  }
}

std::vector<Hierarchy::PosedNode> Hierarchy::PoseNodes(std::span<const Node> nodes, const Take* take, double time,
                                                       StepSide side) {
  std::vector<PosedNode> all(nodes.size());
  for (size_t index = 0; index < nodes.size(); ++index) {
    const Node& node = nodes[index];
    POSECAST_ASSERT(node.parent == kNoNode || node.parent < index);
    NodeProperties properties = node.properties;
    if (take != nullptr) {
      if (!node.is_needed) continue;
      if (const auto tracks = take->tracks.find(index); tracks != take->tracks.end())
        take->Apply(tracks->second, time, side, properties);
    }
    auto& [unscaler, local, inherited, scale] = all[index];
    local = properties.Local();
    const bool is_plain = node.parent == kNoNode || properties.inheritance == Inheritance::kAsMatrices;
    const PosedNode& parent = all[is_plain ? index : node.parent];
    if (!is_plain) inherited = properties.inheritance == Inheritance::kAlongOwnAxes ? parent.scale : parent.inherited;
    scale = local.scale * inherited;
    for (int axis = 0; axis < 3; ++axis) scale[axis] = std::abs(scale[axis]) < kMinScale ? kMinScale : scale[axis];
    local.scale = is_plain || node.has_unscaler ? scale : scale / parent.scale;
    if (node.has_unscaler)
      unscaler = {.translation = std::exchange(local.translation, glm::vec3(0.0f)), .scale = 1.0f / parent.scale};
  }
  return all;
}

std::vector<bool> Hierarchy::ChooseVisibleNodes() const {
  std::vector<bool> is_bone(nodes_.size());
  for (size_t node = 0; node < nodes_.size(); ++node) is_bone[node] = IsBone(*objects_[node]);
  for (const std::vector<bool>& choice : {is_bone, is_animated_}) {
    if (std::ranges::count(choice, true) > 0) return choice;
  }
  is_bone.flip();
  return is_bone;
}

absl::Status Hierarchy::MakeSkeleton() {
  const std::vector<bool> is_visible = ChooseVisibleNodes();
  std::vector<bool> has_mesh(nodes_.size());
  for (size_t index = nodes_.size(); index-- > 0;) {
    Node& node = nodes_[index];
    has_mesh[index] = has_mesh[index] || objects_[index]->Child("Geometry") != nullptr;
    node.is_needed |= is_visible[index] || (is_animated_[index] && has_mesh[index]);
    if (node.parent == kNoNode) continue;
    has_mesh[node.parent] = has_mesh[node.parent] || has_mesh[index];
    nodes_[node.parent].is_needed |= node.is_needed;
  }

  // Visible joints are named first, so that they keep their names if hidden ones clash.
  std::vector<std::string> names(nodes_.size());
  std::set<std::string> taken;
  for (const bool of_joints : {true, false}) {
    for (size_t index = 0; index < nodes_.size(); ++index) {
      if (is_visible[index] == of_joints && nodes_[index].is_needed)
        names[index] = UniqueName(objects_[index]->name, "node", index, taken);
    }
  }

  const std::vector<PosedNode> rest = PoseNodes(nodes_, nullptr, 0, StepSide::kAfter);
  std::vector<Joint> joints;
  bindings_.resize(nodes_.size());
  for (size_t index = 0; index < nodes_.size(); ++index) {
    Node& node = nodes_[index];
    Binding& binding = bindings_[index];
    if (node.parent != kNoNode) binding = bindings_[node.parent];
    const bool is_plain = node.parent == kNoNode || node.properties.inheritance == Inheritance::kAsMatrices;
    const bool does_nothing =
        !is_visible[index] && !is_animated_[index] && is_plain && rest[index].local == Transform();
    if (!node.is_needed || does_nothing) {
      binding.inverse_bind = binding.inverse_bind * rest[index].unscaler * rest[index].local;
      continue;
    }
    const auto add = [&](std::string name, const Transform& local, bool is_hidden) {
      joints.push_back({std::move(name), binding.joint, local, is_hidden});
      binding.joint = node.joint = static_cast<int>(joints.size()) - 1;
    };
    if (node.has_unscaler)
      add(UniqueName(names[index] + std::string(kUnscalerSuffix), "", index, taken), rest[index].unscaler, true);
    add(names[index], rest[index].local, !is_visible[index]);
  }
  if (joints.size() > kMaxJoints) return Invalid("it has {} joints, over the limit of {}", joints.size(), kMaxJoints);
  skeleton_ = Skeleton(std::move(joints));
  return absl::OkStatus();
}

std::vector<ModelClip> Hierarchy::MakeClips() const {
  const auto nodes = std::make_shared<const std::vector<Node>>(nodes_);
  std::vector<ModelClip> clips;
  for (const Take& take : *takes_) {
    ModelClip& clip = clips.emplace_back(ModelClip{take.name, static_cast<float>(take.duration), take.frame_rate});
    clip.StartLoopAt(take.FirstKeyTime());
    for (const auto& [node, tracks] : take.tracks) {
      if (nodes_[node].joint == kNoJoint) continue;
      clip.joints.push_back(nodes_[node].joint);
      MergeTimes(take.KeyTimes(tracks), clip.times);
    }
    clip.sample = [nodes, own = std::shared_ptr<const Take>(takes_, &take)](double time, StepSide side,
                                                                            std::span<Transform> pose) {
      const std::vector<PosedNode> posed = PoseNodes(*nodes, own.get(), time, side);
      for (size_t index = 0; index < posed.size(); ++index) {
        const Node& node = (*nodes)[index];
        if (node.joint == kNoJoint) continue;
        pose[node.joint] = posed[index].local;
        if (node.has_unscaler) pose[node.joint - 1] = posed[index].unscaler;
      }
    };
  }
  return clips;
}

}  // namespace posecast::fbx
