// A record of how clips were carried over from another skeleton, for tools to show.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace posecast {

// The joint map that was used for one or more files of a rig.
struct Retargeting {
  // What the joints were matched by.
  enum class Method : uint8_t {
    kHumanoidNames,  // Both skeletons are humanoids whose joints have known names.
    kHumanoidShape,  // Both are humanoids, and at least one was recognised only by its shape.
    kJointList,      // The rig lists the joints, or they have the same names.
  };

  bool operator==(const Retargeting&) const = default;

  std::vector<std::string> files;  // The files' paths, relative to the rig.
  Method method = Method::kHumanoidNames;
  std::vector<std::pair<std::string, std::string>> joints;  // Each joint of the model, and the file's that moves it.
  std::vector<std::string> unused;                          // The file's joints that move no joint of the model.
  std::vector<std::string> unmoved;                         // The model's joints that only go along with their parents.
};

}  // namespace posecast
