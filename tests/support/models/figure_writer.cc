#include "support/models/figure_writer.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "harness/gltf_writer.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

template <typename Vector>
void AppendFloats(const Vector& vector, std::vector<float>& out) {
  for (int i = 0; i < Vector::length(); ++i) out.push_back(static_cast<float>(vector[i]));
}

nlohmann::json JsonTriple(const glm::vec3& vector) { return {vector.x, vector.y, vector.z}; }

}  // namespace

FigureWriter FigureWriter::Person() {
  FigureWriter person;
  person.bones = {{"hips", "", {0, 0.95, 0}},
                  {"spine", "hips", {0, 0.15, 0}},
                  {"chest", "spine", {0, 0.2, 0}},
                  {"neck", "chest", {0, 0.2, 0}},
                  {"head", "neck", {0, 0.1, 0}}};
  for (const auto& [side, x] : {std::pair<std::string, double>("_l", 1), {"_r", -1}}) {
    person.bones.insert(person.bones.end(), {{"upper_arm" + side, "chest", {0.2 * x, 0.15, 0}},
                                             {"forearm" + side, "upper_arm" + side, {0.28 * x, 0, 0}},
                                             {"hand" + side, "forearm" + side, {0.26 * x, 0, 0}},
                                             {"thigh" + side, "hips", {0.1 * x, -0.05, 0}},
                                             {"shin" + side, "thigh" + side, {0, -0.42, 0}},
                                             {"foot" + side, "shin" + side, {0, -0.42, 0}},
                                             {"toe" + side, "foot" + side, {0, -0.05, 0.14}}});
  }
  return person;
}

std::vector<FigureWriter::Channel> FigureWriter::Gait(double metres, double swing_degrees) {
  std::vector<Channel> channels = {{"hips", [=](double u) { return glm::dvec3(0, 0.95, metres * u); }}};
  for (const auto& [side, shift] : {std::pair<std::string, double>("_l", 0), {"_r", 0.5}}) {
    const auto phase = [delay = shift](double u) { return 2 * std::numbers::pi * (u + delay); };
    channels.push_back({"thigh" + side, {}, [=](double u) { return Turn(-swing_degrees * std::cos(phase(u)), kX); }});
    channels.push_back(
        {"shin" + side, {}, [=](double u) { return Turn(60 * std::max(0.0, -std::sin(phase(u))), kX); }});
  }
  return channels;
}

int FigureWriter::IndexOf(const std::string& name) const {
  const auto bone = std::ranges::find(bones, name, &Bone::name);
  if (bone == bones.end()) throw std::invalid_argument("no bone " + name);
  return static_cast<int>(bone - bones.begin());
}

FigureWriter::Bone& FigureWriter::operator[](const std::string& name) { return bones[IndexOf(name)]; }

glm::vec3 FigureWriter::PositionOf(const std::string& name) const {
  return name.empty() ? glm::vec3(0.0f) : PositionOf(bones[IndexOf(name)].parent) + bones[IndexOf(name)].offset;
}

void FigureWriter::AddBox(const std::string& bone, const glm::vec3& from, const glm::vec3& to,
                          const std::string& far_bone) {
  const glm::vec3 sides = glm::abs(to - from);
  const int longest = sides.x >= std::max(sides.y, sides.z) ? 0 : (sides.y >= sides.z ? 1 : 2);
  for (int corner = 0; corner < 8; ++corner) {
    const glm::bvec3 is_far((corner & 1) != 0, (corner & 2) != 0, (corner & 4) != 0);
    corners_.emplace_back(IndexOf(is_far[longest] && !far_bone.empty() ? far_bone : bone), glm::mix(from, to, is_far));
  }
}

void FigureWriter::AddTiltedBox(const std::string& bone, const glm::vec3& middle, const glm::vec3& sides,
                                const glm::quat& tilt) {
  AddBox(bone, -sides / 2.0f, sides / 2.0f);
  for (auto corner = corners_.end() - 8; corner != corners_.end(); ++corner)
    corner->second = middle + tilt * corner->second;
}

void FigureWriter::AddFlesh(bool is_smooth) {
  const glm::vec3 half(0.04f);
  for (const Bone& bone : bones) {
    if (bone.parent.empty()) continue;
    const glm::vec3 margin = glm::mix(half, -half, glm::lessThan(bone.offset, glm::vec3(0.0f)));
    AddBox(bone.parent, PositionOf(bone.parent) - margin, PositionOf(bone.name) + margin, is_smooth ? bone.name : "");
  }
  AddBox("head", {-0.1, 1.6, -0.1}, {0.1, 1.85, 0.1});
  AddBox("hand_l", {0.74, 1.43, -0.05}, {0.92, 1.47, 0.05});
  AddBox("hand_r", {-0.74, 1.43, -0.05}, {-0.92, 1.47, 0.05});
}

void FigureWriter::AddClip(const std::string& name, double seconds, const std::vector<Channel>& channels,
                           double start) {
  clips_.push_back({name, seconds, channels, start});
}

std::string FigureWriter::Gltf() const {
  GltfWriter file;
  for (const auto& [name, seconds, channels, start] : clips_) {
    std::vector<GltfWriter::Channel> written;
    const auto count = static_cast<int>(std::lround(30 * seconds));
    for (const auto& [bone, translation, rotation, scale] : channels) {
      GltfWriter::Channel& out = written.emplace_back(GltfWriter::Channel{IndexOf(bone)});
      out.path = translation ? "translation" : (rotation ? "rotation" : "scale");
      for (int key = 0; key <= count; ++key) {
        const double progress = static_cast<double>(key) / count;
        out.times.push_back(static_cast<float>(start + seconds * progress));
        if (translation) AppendFloats(translation(progress) / glm::dvec3(armature_scale), out.values);
        if (rotation) AppendFloats(rotation(progress), out.values);
        if (scale) AppendFloats(scale(progress), out.values);
      }
    }
    file.Animation(name, written);
  }

  nlohmann::json json;
  nlohmann::json& nodes = json["nodes"];
  nlohmann::json armature = {{"name", "Armature"}, {"scale", JsonTriple(armature_scale)}};
  for (const auto& [name, parent, offset, rotation, scale] : bones) {
    json["skins"][0]["joints"].push_back(nodes.size());
    (parent.empty() ? armature : nodes[IndexOf(parent)])["children"].push_back(nodes.size());
    nodes.push_back({{"name", name},
                     {"translation", JsonTriple(offset / armature_scale)},
                     {"rotation", {rotation.x, rotation.y, rotation.z, rotation.w}},
                     {"scale", JsonTriple(scale)}});
  }
  nodes.push_back(armature);

  if (!corners_.empty()) {
    // Without inverse bind matrices, each vertex is in its bone's space.
    std::vector<float> positions;
    std::vector<float> joints;
    std::vector<float> weights;
    std::vector<float> indices;
    for (const auto& [bone, point] : corners_) {
      AppendFloats((point - PositionOf(bones[bone].name)) / armature_scale, positions);
      AppendFloats(glm::vec4(bone, 0, 0, 0), joints);
      AppendFloats(glm::vec4(1, 0, 0, 0), weights);
    }
    for (size_t first = 0; first < corners_.size(); first += 8) {
      for (const int corner : {0, 1, 2, 1, 3, 2, 4, 6, 5, 5, 6, 7, 0, 4, 1})
        indices.push_back(static_cast<float>(first + corner));
    }
    nlohmann::json& primitive = json["meshes"][0]["primitives"][0];
    primitive["attributes"]["POSITION"] = file.Floats(positions, 3);
    primitive["attributes"]["JOINTS_0"] = file.Floats(joints, 4);
    primitive["attributes"]["WEIGHTS_0"] = file.Floats(weights, 4);
    primitive["indices"] = file.Floats(indices, 1);
    nodes.push_back({{"mesh", 0}, {"skin", 0}});
  }
  const std::string object = json.dump();
  return file.Gltf(object.substr(1, object.size() - 2));
}

}  // namespace posecast::test
