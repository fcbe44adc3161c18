#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/scratch.h"
#include "posecast/rig/rig.h"
#include "support/matchers.h"

namespace posecast::test {

// For tests that write a model or a rig, and look at what comes of it.
class Importing : public testing::Test {
 protected:
  // Returns the first thing that is wrong with the file.
  std::string LoadFile(const std::string& name, const std::string& bytes, bool gives_advice = false);

  // In model space, in that clip or the first; or at rest if there is none.
  glm::mat4 Matrix(const std::string& joint, double time = 0, const std::string& clip = "") const;
  glm::vec3 Place(const std::string& joint, double time = 0, const std::string& clip = "") const {
    return Matrix(joint, time, clip)[3];
  }
  glm::vec3 Skinned(const Vertex& vertex, double time = 0) const;

  std::vector<std::string> VisibleJoints() const;
  std::vector<std::string> ClipNames() const;

  Scratch folder;
  std::shared_ptr<const Rig> rig;
};

}  // namespace posecast::test
