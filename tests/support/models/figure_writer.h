// Writes glTF files of a person or an animal, with a mesh of boxes and with clips that are functions of time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <glm/gtc/quaternion.hpp>

namespace posecast::test {

// Builds a skinned, animated figure from bones, boxes and clips, and writes it as glTF.
class FigureWriter {
 public:
  // One joint of the skeleton, in its rest pose.
  struct Bone {
    std::string name;
    std::string parent;  // Empty for a root. It must be an earlier bone.
    glm::vec3 offset;    // Metres from the parent, along the model's axes.
    glm::quat rotation{1, 0, 0, 0};
    glm::vec3 scale{1.0f};
  };

  // One property of one bone, as a function of the progress through its clip, from 0 to 1. Set exactly one of the three
  // functions.
  struct Channel {
    std::string bone;
    std::function<glm::dvec3(double)> translation;
    std::function<glm::dquat(double)> rotation;
    std::function<glm::dvec3(double)> scale;
  };

  // Returns a person in a T-pose, facing +Z. The hips are at 0.95 m, the head at 1.6 m, and the wrists at (±0.74, 1.45,
  // 0). The joints are hips, spine, chest, neck and head, and for each of _l and _r: upper_arm, forearm, hand, thigh,
  // shin, foot and toe.
  static FigureWriter Person();

  // Returns the channels of one cycle of a person's walk, in which the hips travel `metres` along +Z. The left foot
  // lands at the start, and the right foot halfway.
  static std::vector<Channel> Gait(double metres, double swing_degrees = 17);

  // Returns the bone called `name`. Throws if there is none.
  Bone& operator[](const std::string& name);

  // Adds a box that is skinned to `bone`, with the model-space corners `from` and `to`. If `far_bone` is given, the end
  // at `to` is skinned to `far_bone` instead.
  void AddBox(const std::string& bone, const glm::vec3& from, const glm::vec3& to, const std::string& far_bone = "");
  // Adds a box that is skinned to `bone`, with side lengths `sides`, centred on `middle` and rotated by `tilt`.
  void AddTiltedBox(const std::string& bone, const glm::vec3& middle, const glm::vec3& sides, const glm::quat& tilt);
  // Adds a box around each of a person's bones. Each box is skinned to one bone, or if `is_smooth` to the bones at its
  // two ends.
  void AddFlesh(bool is_smooth);

  // Adds a clip with 30 keys a second, whose first key is at `start` seconds.
  void AddClip(const std::string& name, double seconds, const std::vector<Channel>& channels, double start = 0);

  // Returns the figure as the text of a .gltf file.
  std::string Gltf() const;

  std::vector<Bone> bones;
  // The scale of a node above the bones. Their offsets and keys are divided by it, so the figure keeps its size.
  glm::vec3 armature_scale{1.0f};

 private:
  // The arguments of one call of AddClip.
  struct Clip {
    std::string name;
    double seconds;
    std::vector<Channel> channels;
    double start;
  };

  int IndexOf(const std::string& name) const;
  // Returns the sum of the offsets from the root to the bone.
  glm::vec3 PositionOf(const std::string& name) const;

  std::vector<Clip> clips_;
  std::vector<std::pair<int, glm::vec3>> corners_;  // Each is a bone and a point in model space, and a box has eight.
};

}  // namespace posecast::test
