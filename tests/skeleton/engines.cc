#include "skeleton/engines.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace posecast::test {
namespace {

// Copies the skeleton, with each joint's rest pose converted.
ImportedModel ConvertJoints(const Skeleton& rig, const std::function<Transform(const Joint&)>& convert) {
  ImportedModel model;
  for (int joint = 0; joint < rig.size(); ++joint) {
    model.joints.push_back({rig[joint].name, rig[joint].parent, convert(rig[joint])});
    model.sources.push_back(joint);
  }
  return model;
}

// Returns a transform's matrix with a scale of 1 in place of 0, as a mesh is bound to a prop that is hidden at rest.
glm::dmat4 BindMatrix(Transform rest) {
  for (int axis = 0; axis < 3; ++axis) rest.scale[axis] = rest.scale[axis] == 0 ? 1 : rest.scale[axis];
  return ToMatrix(rest);
}

// Multiplies the local matrices of a joint and of all those above it.
template <typename Joints>
glm::dmat4 Chain(const Joints& joints, int joint, const std::function<glm::dmat4(int)>& local) {
  glm::dmat4 matrix(1.0);
  for (; joint != kNoJoint; joint = joints[joint].parent) matrix = local(joint) * matrix;
  return matrix;
}

}  // namespace

int ImportedModel::Find(const Skeleton& rig, std::string_view name) const {
  return static_cast<int>(std::ranges::find(sources, rig.Find(name).value_or(rig.size())) - sources.begin());
}

int ImportedModel::Add(std::string name, int parent, const Transform& rest) {
  joints.push_back({std::move(name), parent, rest});
  sources.push_back(kNoJoint);
  return static_cast<int>(joints.size()) - 1;
}

int ImportedModel::InsertAbove(int joint, std::string name, const Transform& rest) {
  const int added = Add(std::move(name), joints[joint].parent, rest);
  joints[joint].parent = added;
  joints[joint].rest = Decompose(glm::inverse(ToMatrix(rest)) * ToMatrix(joints[joint].rest));
  return added;
}

void ImportedModel::Drop(int joint) {
  const EngineJoint dropped = joints[joint];
  for (EngineJoint& other : joints) {
    if (other.parent == joint) {
      other.parent = dropped.parent;
      other.rest = Decompose(ToMatrix(dropped.rest) * ToMatrix(other.rest));
    }
    if (other.parent > joint) --other.parent;
  }
  joints.erase(joints.begin() + joint);
  sources.erase(sources.begin() + joint);
}

void ImportedModel::Reorient(int joint, const glm::quat& turn, float scale) {
  const glm::mat4 change = ToMatrix(Transform{.rotation = turn, .scale = glm::vec3(scale)});
  joints[joint].rest = Decompose(ToMatrix(joints[joint].rest) * change);
  for (EngineJoint& child : joints) {
    if (child.parent == joint) child.rest = Decompose(glm::inverse(change) * ToMatrix(child.rest));
  }
}

void ImportedModel::Shuffle(std::mt19937& random) {
  std::vector<int> new_index(joints.size());
  std::iota(new_index.begin(), new_index.end(), 0);
  std::ranges::shuffle(new_index, random);
  const ImportedModel old = *this;
  for (size_t joint = 0; joint < joints.size(); ++joint) {
    EngineJoint& moved = joints[new_index[joint]] = old.joints[joint];
    if (moved.parent != kNoJoint) moved.parent = new_index[moved.parent];
    sources[new_index[joint]] = old.sources[joint];
  }
}

void ImportedModel::Rename(const std::function<std::string(std::string)>& rename) {
  for (EngineJoint& joint : joints) joint.name = rename(joint.name);
}

Skeleton Humanoid(bool has_armature) {
  std::vector<Joint> joints;
  std::vector<glm::mat4> matrices;
  if (has_armature) {
    joints.push_back({"Armature", kNoJoint, {.rotation = Turn(-90, {1, 0, 0}), .scale = glm::vec3(0.01f)}, true});
    matrices.push_back(ToMatrix(joints[0].rest));
  }
  std::mt19937 random(1);
  const auto add = [&](const std::string& name, int parent, const glm::vec3& position) {
    matrices.push_back(ToMatrix(Transform{position, RandomRotation(random), glm::vec3(has_armature ? 0.01f : 1)}));
    const glm::mat4 above = parent == kNoJoint ? glm::mat4(1) : matrices[parent];
    joints.push_back({"mixamorig:" + name, parent, Decompose(glm::inverse(above) * matrices.back())});
    joints.back().rest.scale = glm::vec3(1);
    return static_cast<int>(joints.size()) - 1;
  };
  const int hips = add("Hips", has_armature ? 0 : kNoJoint, {0, 1, 0});
  const int chest =
      add("Spine.002", add("Spine.001", add("Spine", hips, {0, 1.1f, 0}), {0, 1.2f, -0.01f}), {0, 1.35f, -0.02f});
  add("Head", add("Neck", chest, {0, 1.5f, -0.02f}), {0, 1.6f, 0.01f});
  for (const float x : {1.0f, -1.0f}) {
    const std::string side = x > 0 ? "Left" : "Right";
    int arm = add(side + "Shoulder", chest, {x * 0.06f, 1.44f, -0.02f});
    arm = add(side + "Arm", arm, {x * 0.19f, 1.44f, -0.03f});
    arm = add(side + "ForeArm", arm, {x * 0.46f, 1.44f, -0.04f});
    arm = add(side + "Hand", arm, {x * 0.73f, 1.44f, -0.03f});
    float z = 0.03f;
    for (const char* finger : {"Thumb", "Index", "Middle", "Ring", "Pinky"}) {
      z -= 0.02f;
      for (int i = 1, above = arm; i <= 4; ++i)
        above = add(side + "Hand" + finger + std::to_string(i), above, {x * (0.79f + 0.03f * i), 1.44f, z});
    }
    int leg = add(side + "UpLeg", hips, {x * 0.09f, 0.94f, 0});
    leg = add(side + "Leg", leg, {x * 0.09f, 0.52f, 0.01f});
    leg = add(side + "Foot", leg, {x * 0.09f, 0.1f, -0.02f});
    add(side + "ToeBase", leg, {x * 0.09f, 0.02f, 0.11f});
  }
  return Skeleton(std::move(joints));
}

ImportedModel ImportUnchanged(const Skeleton& rig) {
  return ConvertJoints(rig, [](const Joint& joint) { return joint.rest; });
}

ImportedModel ImportToUnity(const Skeleton& rig) {
  ImportedModel model = ConvertJoints(rig, [](const Joint& joint) {
    const auto& [t, q, s] = joint.rest;
    return Transform{{-t.x, t.y, t.z}, glm::quat(q.w, q.x, -q.y, -q.z), s};
  });
  model.mesh = glm::dmat4(glm::dmat3(-1, 0, 0, 0, 1, 0, 0, 0, 1));
  model.options.axes = kUnityAxes;
  return model;
}

ImportedModel ImportToUnrealFromGltf(const Skeleton& rig) {
  ImportedModel model = ConvertJoints(rig, [](const Joint& joint) {
    const auto& [t, q, s] = joint.rest;
    return Transform{glm::vec3(t.x, t.z, t.y) * 100.0f, glm::quat(q.w, -q.x, -q.z, -q.y), {s.x, s.z, s.y}};
  });
  model.mesh = glm::dmat4(glm::dmat3(100, 0, 0, 0, 0, 100, 0, 100, 0));
  model.options.axes = kUnrealAxes;
  model.Rename([](std::string name) {
    std::ranges::replace(name, ':', '_');
    std::ranges::replace(name, '.', '_');
    return name;
  });
  return model;
}

ImportedModel ImportToUnrealFromFbx(const Skeleton& rig) {
  ImportedModel model = ConvertJoints(rig, [](const Joint& joint) {
    auto [t, q, s] = joint.rest;
    if (joint.parent == kNoJoint) {
      t = glm::vec3(t.x, -t.z, t.y) * 100.0f;
      q = Turn(90, {1, 0, 0}) * q;
      s *= 100;
    }
    return Transform{{t.x, -t.y, t.z}, glm::quat(-q.w, q.x, -q.y, q.z), s};
  });
  model.mesh = glm::dmat4(glm::dmat3(100, 0, 0, 0, 0, 100, 0, 100, 0));
  model.options.axes = kUnrealAxes;
  model.Rename([](std::string name) {
    name.erase(0, name.rfind(':') + 1);
    std::ranges::replace(name, '.', '_');
    return name;
  });
  return model;
}

ImportedModel ImportWith(const Skeleton& rig, const glm::dmat3& change) {
  const glm::dmat4 matrix(change);
  ImportedModel model = ConvertJoints(rig, [&](const Joint& joint) {
    return Decompose(matrix * glm::dmat4(ToMatrix(joint.rest)) * glm::inverse(matrix));
  });
  model.mesh = matrix;
  return model;
}

float Uniform(std::mt19937& random, float low, float high) {
  return std::uniform_real_distribution<float>(low, high)(random);
}

glm::quat RandomRotation(std::mt19937& random) {
  std::normal_distribution<float> normal;
  return glm::normalize(glm::quat{normal(random), normal(random), normal(random), normal(random)});
}

glm::quat Turn(float degrees, const glm::vec3& axis) { return glm::angleAxis(glm::radians(degrees), axis); }

std::vector<Transform> RandomPose(const Skeleton& rig, std::mt19937& random) {
  std::vector<Transform> pose(rig.rest_pose().begin(), rig.rest_pose().end());
  for (Transform& joint : pose) {
    joint.translation += RandomRotation(random) * joint.translation * 0.1f;
    joint.rotation = RandomRotation(random);
    joint.scale *= Uniform(random, 0.9f, 1.1f);
  }
  return pose;
}

std::vector<glm::mat4> JointMatrices(const Skeleton& rig, std::span<const Transform> pose) {
  std::vector<glm::mat4> matrices(rig.size());
  ToModelSpace(rig, pose, matrices);
  return matrices;
}

std::vector<glm::dmat4> EngineMatrices(const ImportedModel& model, std::span<const Transform> local) {
  std::vector<glm::dmat4> matrices(local.size());
  for (int joint = 0; joint < std::ssize(local); ++joint) {
    matrices[joint] = glm::dmat4(ToMatrix(model.options.root_parent)) *
                      Chain(model.joints, joint, [&](int at) { return glm::dmat4(ToMatrix(local[at])); });
  }
  return matrices;
}

std::vector<Transform> RestPose(const ImportedModel& model) {
  std::vector<Transform> pose(model.joints.size());
  std::ranges::transform(model.joints, pose.begin(), &EngineJoint::rest);
  return pose;
}

double SkinError(const Skeleton& rig, std::span<const Transform> pose, const ImportedModel& model,
                 std::span<const Transform> local, double radius) {
  const std::vector<glm::mat4> rig_matrices = JointMatrices(rig, pose);
  const std::vector<glm::dmat4> engine_matrices = EngineMatrices(model, local);
  const glm::dmat3& axes = model.options.axes;
  double worst = 0;
  for (int joint = 0; joint < std::ssize(local); ++joint) {
    const int source = model.sources[joint];
    if (source == kNoJoint) continue;
    const glm::dmat4 rig_bind = Chain(rig, source, [&](int at) { return BindMatrix(rig[at].rest); });
    const glm::dmat4 engine_bind =
        Chain(model.joints, joint, [&](int at) { return BindMatrix(model.joints[at].rest); });
    const glm::dmat4 rig_skin = glm::dmat4(axes) * glm::dmat4(rig_matrices[source]) * glm::inverse(rig_bind);
    const glm::dmat4 engine_skin = engine_matrices[joint] * glm::inverse(engine_bind) * model.mesh;
    for (const glm::dvec3& corner : {glm::dvec3(1, 0, 0), {0, 1, 0}, {0, 0, 1}, {-0.5, -0.5, -0.5}}) {
      const glm::dvec4 vertex = rig_bind[3] + glm::dvec4(corner * radius, 0);
      const double error = glm::distance(engine_skin * vertex, rig_skin * vertex) / glm::length(axes[0]);
      if (std::isnan(error)) return error;
      worst = std::max(worst, error);
    }
  }
  return worst;
}

}  // namespace posecast::test
