#include "support/models/bodies.h"

#include <cmath>
#include <numbers>
#include <random>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "harness/gltf_writer.h"
#include "support/matchers.h"

namespace posecast::test {

FigureWriter PersonOfBuild(float legs, float rest) {
  FigureWriter person = FigureWriter::Person();
  for (FigureWriter::Bone& bone : person.bones)
    bone.offset *= bone.name.starts_with("shin") || bone.name.starts_with("foot") ? legs : rest;
  person["hips"].offset.y = 0.84f * legs + 0.11f * rest;
  return person;
}

void RenameBones(FigureWriter& figure, const std::map<std::string, std::string>& names, const std::string& left,
                 const std::string& right) {
  const auto rename = [&](std::string& name) {
    if (name.empty()) return;
    const bool is_left = name.ends_with("_l");
    const std::string stem = is_left || name.ends_with("_r") ? name.substr(0, name.size() - 2) : name;
    name = absl::StrReplaceAll(names.at(stem), {{"%", is_left ? left : right}});
  };
  for (FigureWriter::Bone& bone : figure.bones) {
    rename(bone.name);
    rename(bone.parent);
  }
}

void ScrambleAxes(FigureWriter& figure, std::vector<FigureWriter::Channel>& channels, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::map<std::string, glm::dquat> frames = {{"", glm::dquat(1, 0, 0, 0)}};
  for (FigureWriter::Bone& bone : figure.bones) {
    const glm::dvec4 q{normal(random), normal(random), normal(random), normal(random)};
    frames[bone.name] = glm::normalize(glm::dquat(q.w, q.x, q.y, q.z));
    bone.offset = glm::inverse(frames[bone.parent]) * glm::dvec3(bone.offset);
    bone.rotation = glm::inverse(frames[bone.parent]) * frames[bone.name];
  }
  for (FigureWriter::Channel& channel : channels) {
    const glm::dquat into_parent = glm::inverse(frames[figure[channel.bone].parent]);
    const glm::dquat own = frames[channel.bone];
    if (channel.translation)
      channel.translation = [=, old = channel.translation](double u) { return into_parent * old(u); };
    if (channel.rotation)
      channel.rotation = [=, old = channel.rotation](double u) { return into_parent * old(u) * own; };
  }
}

std::vector<FigureWriter::Channel> PlantedWalk() {
  constexpr double kHipsHeight = 0.88;
  constexpr double kBone = 0.42;
  std::vector<FigureWriter::Channel> channels = {{"hips", [](double u) { return glm::dvec3(0, kHipsHeight, u); }}};
  for (const auto& [side, shift] : {std::pair<std::string, double>("_l", 0), {"_r", 0.5}}) {
    // Returns the degrees about +X of the thigh and of the knee, which put the ankle in its place.
    const auto angles = [delay = shift](double u) {
      const double phase = std::fmod(u + delay, 1.0);
      const double swing = std::numbers::pi * std::max(2 * phase - 1, 0.0);
      const double ahead = 0.25 - phase + (1 - std::cos(swing)) / 2;
      const double below = kHipsHeight - 0.11 - 0.12 * std::sin(swing);
      const double bend = std::acos(std::hypot(ahead, below) / (2 * kBone));
      return glm::degrees(glm::dvec2(-std::atan2(ahead, below) - bend, 2 * bend));
    };
    channels.push_back({"thigh" + side, {}, [=](double u) { return Turn(angles(u).x, kX); }});
    channels.push_back({"shin" + side, {}, [=](double u) { return Turn(angles(u).y, kX); }});
    channels.push_back({"foot" + side, {}, [=](double u) { return Turn(-angles(u).x - angles(u).y, kX); }});
  }
  return channels;
}

std::vector<FigureWriter::Channel> Clasp() {
  // The arms are 0.54 m long, and the shoulders 0.4 m apart.
  const double degrees = 90 + glm::degrees(std::asin(0.17 / 0.54));
  return {{"upper_arm_l", {}, [=](double) { return Turn(-degrees, kY); }},
          {"upper_arm_r", {}, [=](double) { return Turn(degrees, kY); }}};
}

std::string FaceGltf() {
  GltfWriter file;
  const auto add_clip = [&](const std::string& name, const std::vector<float>& weights) {
    file.Animation(name, {{.node = 3, .path = "weights", .times = {0, 1}, .output = file.Floats(weights, 1)}});
  };
  add_clip("Blink", {0, 0, 0.25, 1, 0, 0.25});
  add_clip("Grin", {0, 1, 1, 0, 1, 1});
  file.Animation("Stare", {{2, "translation", {0, 1}, {0.3f, 1, 0, 0.3f, 1.2f, 0}}});
  // The first two vertices are on the head, and the third is on the arm. Each target moves one of them.
  const int positions = file.Floats({0, 0, 0, 0.1f, 0, 0, 0, 0.1f, 0}, 3);
  const int joints = file.Floats({1, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0}, 4);
  const int weights = file.Floats({1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, 4);
  const int blink = file.Floats({0, -0.02f, 0, 0, 0, 0, 0, 0, 0}, 3);
  const int smile = file.Floats({0, 0, 0, 0.03f, 0, 0, 0, 0, 0}, 3);
  const int flex = file.Floats({0, 0, 0, 0, 0, 0, 0, 0, 0.04f}, 3);
  return file.Gltf(fmt::format(
      R"("nodes": [{{"name": "root", "children": [1, 2]}}, {{"name": "head", "translation": [0, 1.5, 0], "children": [4]}},
                   {{"name": "arm", "translation": [0.3, 1, 0]}}, {{"name": "face", "mesh": 0, "skin": 0}},
                   {{"name": "hat", "mesh": 1}}],
         "skins": [{{"joints": [0, 1, 2]}}],
         "meshes": [{{"primitives": [{{"attributes": {{"POSITION": {0}, "JOINTS_0": {1}, "WEIGHTS_0": {2}}},
                                      "targets": [{{"POSITION": {3}}}, {{"POSITION": {4}}}, {{"POSITION": {5}}}]}}],
                     "weights": [0, 0, 0.25], "extras": {{"targetNames": ["blink", "smile", "flex"]}}}},
                    {{"primitives": [{{"attributes": {{"POSITION": {0}}}}}]}}])",
      positions, joints, weights, blink, smile, flex));
}

}  // namespace posecast::test
