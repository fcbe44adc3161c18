#include "posecast/demo/mannequin/glb.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include <glm/gtc/type_precision.hpp>
#include <tiny_gltf.h>

namespace posecast::mannequin {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF buffers are little-endian");

// The glTF type, component type and buffer target of an accessor's data.
struct AccessorLayout {
  int type = TINYGLTF_TYPE_SCALAR;
  int component = TINYGLTF_COMPONENT_TYPE_FLOAT;
  int target = 0;
};

// Appends the values to the model's buffer, with a view and an accessor of their own. Returns the accessor's index.
template <typename T>
int AddAccessor(tinygltf::Model& model, const std::vector<T>& values, const AccessorLayout& layout) {
  std::vector<unsigned char>& data = model.buffers.front().data;
  tinygltf::BufferView& view = model.bufferViews.emplace_back();
  view.buffer = 0;
  view.byteOffset = data.size();
  view.byteLength = values.size() * sizeof(T);
  view.target = layout.target;
  const auto* bytes = reinterpret_cast<const unsigned char*>(values.data());
  data.insert(data.end(), bytes, bytes + view.byteLength);
  data.resize((data.size() + 3) / 4 * 4);  // The next view must be aligned.

  tinygltf::Accessor& accessor = model.accessors.emplace_back();
  accessor.bufferView = static_cast<int>(model.bufferViews.size()) - 1;
  accessor.count = values.size();
  accessor.type = layout.type;
  accessor.componentType = layout.component;
  return static_cast<int>(model.accessors.size()) - 1;
}

void AddMaterial(tinygltf::Model& model, const std::string& name, const glm::dvec3& linear_colour, double roughness) {
  tinygltf::Material& material = model.materials.emplace_back();
  material.name = name;
  material.pbrMetallicRoughness.baseColorFactor = {linear_colour.r, linear_colour.g, linear_colour.b, 1};
  material.pbrMetallicRoughness.metallicFactor = 0;
  material.pbrMetallicRoughness.roughnessFactor = roughness;
}

// Adds an accessor of positions, with the bounds that glTF requires of one. Returns its index.
int AddPositions(tinygltf::Model& model, const Mesh& mesh, glm::vec3 Vertex::* member) {
  std::vector<glm::vec3> positions;
  glm::vec3 low = mesh.vertices.front().*member;
  glm::vec3 high = low;
  for (const Vertex& vertex : mesh.vertices) {
    positions.push_back(vertex.*member);
    low = glm::min(low, vertex.*member);
    high = glm::max(high, vertex.*member);
  }
  const int index = AddAccessor(model, positions, {.type = TINYGLTF_TYPE_VEC3, .target = TINYGLTF_TARGET_ARRAY_BUFFER});
  model.accessors.back().minValues = {low.x, low.y, low.z};
  model.accessors.back().maxValues = {high.x, high.y, high.z};
  return index;
}

// Adds the skinned mesh, as one primitive for each material. The primitives share their vertices.
void AddMesh(tinygltf::Model& model, const Mesh& mesh) {
  std::vector<glm::vec3> normals;
  std::vector<glm::u8vec4> joints;
  std::vector<glm::vec4> weights;
  for (const Vertex& vertex : mesh.vertices) {
    normals.push_back(vertex.normal);
    joints.emplace_back(vertex.joints[0], vertex.joints[1], 0, 0);
    weights.emplace_back(vertex.weights[0], vertex.weights[1], 0, 0);
  }

  tinygltf::Primitive primitive;
  primitive.mode = TINYGLTF_MODE_TRIANGLES;
  const auto add_attribute = [&](const std::string& name, const auto& values, int type, int component) {
    primitive.attributes[name] = AddAccessor(model, values, {type, component, TINYGLTF_TARGET_ARRAY_BUFFER});
  };
  primitive.attributes["POSITION"] = AddPositions(model, mesh, &Vertex::position);
  add_attribute("NORMAL", normals, TINYGLTF_TYPE_VEC3, TINYGLTF_COMPONENT_TYPE_FLOAT);
  add_attribute("JOINTS_0", joints, TINYGLTF_TYPE_VEC4, TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE);
  add_attribute("WEIGHTS_0", weights, TINYGLTF_TYPE_VEC4, TINYGLTF_COMPONENT_TYPE_FLOAT);

  model.meshes.emplace_back().name = "mannequin";
  if (std::ranges::any_of(mesh.vertices, [](const Vertex& vertex) { return vertex.blink != glm::vec3(0); })) {
    using tinygltf::Value;
    // Godot logs an error for a mesh that has morph targets and no texture coordinates.
    add_attribute("TEXCOORD_0", std::vector(mesh.vertices.size(), glm::vec2(0)), TINYGLTF_TYPE_VEC2,
                  TINYGLTF_COMPONENT_TYPE_FLOAT);
    primitive.targets = {{{"POSITION", AddPositions(model, mesh, &Vertex::blink)}}};
    model.meshes.back().extras =
        Value(Value::Object{{"targetNames", Value(Value::Array{Value(std::string("blink"))})}});
  }
  for (int material = 0; material < kMaterialCount; ++material) {
    primitive.material = material;
    primitive.indices = AddAccessor(
        model, mesh.triangles[material],
        {.component = TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT, .target = TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER});
    model.meshes.back().primitives.push_back(primitive);
  }
}

// Adds a node for each joint in its rest pose, and the skin with its inverse bind matrices.
void AddSkeleton(tinygltf::Model& model, const Pose& rest) {
  tinygltf::Skin& skin = model.skins.emplace_back();
  std::vector<glm::mat4> inverse_binds;
  for (int i = 0; i < kJointCount; ++i) {
    const auto joint = static_cast<Joint>(i);
    const auto& [translation, rotation, scale] = rest[joint];
    tinygltf::Node& node = model.nodes.emplace_back();
    node.name = NameOf(joint);
    node.translation = {translation.x, translation.y, translation.z};
    node.rotation = {rotation.x, rotation.y, rotation.z, rotation.w};
    node.scale = {scale, scale, scale};
    if (joint != kRoot) model.nodes[ParentOf(joint)].children.push_back(joint);
    skin.joints.push_back(joint);
    inverse_binds.push_back(ToMatrix(Inverse(InModelSpace(rest, joint))));
  }
  skin.name = "mannequin";
  skin.skeleton = kRoot;
  skin.inverseBindMatrices = AddAccessor(model, inverse_binds, {TINYGLTF_TYPE_MAT4});
}

// Adds the clip, with a channel for each property of a joint that ever differs from the rest pose.
void AddAnimation(tinygltf::Model& model, const Clip& clip) {
  std::vector<float> times(clip.frames.size());
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = static_cast<float>(i) / kFrameRate;
  const int input = AddAccessor(model, times, {});
  model.accessors.back().minValues = {times.front()};
  model.accessors.back().maxValues = {times.back()};

  tinygltf::Animation& animation = model.animations.emplace_back();
  animation.name = clip.name;
  const Pose rest = RestPose();
  const auto add_channel = [&](int joint, const std::string& path, int type, auto read) {
    std::vector<decltype(read(rest[joint]))> keys;
    keys.reserve(clip.frames.size());
    for (const Pose& pose : clip.frames) keys.push_back(read(pose[joint]));
    if (std::ranges::all_of(keys, [&](const auto& key) { return key == read(rest[joint]); })) return;

    tinygltf::AnimationChannel& channel = animation.channels.emplace_back();
    channel.sampler = static_cast<int>(animation.samplers.size());
    channel.target_node = joint;
    channel.target_path = path;
    tinygltf::AnimationSampler& sampler = animation.samplers.emplace_back();
    sampler.input = input;
    sampler.output = AddAccessor(model, keys, {type});
    sampler.interpolation = "LINEAR";
  };
  for (int joint = 0; joint < kJointCount; ++joint) {
    add_channel(joint, "translation", TINYGLTF_TYPE_VEC3, [](const Transform& t) { return t.translation; });
    add_channel(joint, "rotation", TINYGLTF_TYPE_VEC4,
                [](const Transform& t) { return glm::vec4(t.rotation.x, t.rotation.y, t.rotation.z, t.rotation.w); });
    add_channel(joint, "scale", TINYGLTF_TYPE_VEC3, [](const Transform& t) { return glm::vec3(t.scale); });
  }
}

}  // namespace

void WriteGlb(const Mannequin& mannequin, std::ostream& out) {
  tinygltf::Model model;
  model.asset.version = "2.0";
  model.asset.generator = "Posecast make_mannequin";
  model.buffers.emplace_back();

  // These must be in the order of the enum Material.
  AddMaterial(model, "shell", {0.78, 0.76, 0.72}, 0.5);
  AddMaterial(model, "rubber", {0.045, 0.05, 0.065}, 0.7);
  AddMaterial(model, "accent", {0.95, 0.27, 0.04}, 0.3);
  AddMesh(model, mannequin.mesh);
  AddSkeleton(model, mannequin.rest);
  for (const Clip& clip : mannequin.clips) AddAnimation(model, clip);

  tinygltf::Node& body = model.nodes.emplace_back();
  body.name = "mannequin";
  body.mesh = 0;
  body.skin = 0;
  model.scenes.emplace_back().nodes = {kRoot, kJointCount};
  model.defaultScene = 0;

  if (!tinygltf::TinyGLTF().WriteGltfSceneToStream(&model, out, /*prettyPrint=*/false, /*writeBinary=*/true)) {
    out.setstate(std::ios::failbit);
  }
}

}  // namespace posecast::mannequin
