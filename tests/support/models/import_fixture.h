// The fixture of the importers' tests.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/temp_folder.h"
#include "posecast/rig/rig.h"
#include "support/matchers.h"

namespace posecast::test {

// A fixture for tests that write a model or a rig file, import it, and look at the rig that results.
class ImportFixture : public testing::Test {
 protected:
  // Writes the file and imports it into `rig`. Returns the first error or warning, or an empty string if there is none.
  std::string LoadFile(const std::string& name, const std::string& bytes, bool gives_advice = false);

  // Returns a joint's matrix in model space, at `time` seconds into `clip`, or into the first clip if `clip` is empty.
  // A rig without clips gives its rest pose.
  glm::mat4 Matrix(const std::string& joint, double time = 0, const std::string& clip = "") const;
  // Returns a joint's position in model space. The arguments are as for Matrix.
  glm::vec3 Place(const std::string& joint, double time = 0, const std::string& clip = "") const {
    return Matrix(joint, time, clip)[3];
  }
  // Returns a vertex's skinned position in model space, at `time` seconds into the first clip.
  glm::vec3 Skinned(const Vertex& vertex, double time = 0) const;

  // Returns the names of the joints that are not hidden.
  std::vector<std::string> VisibleJoints() const;
  std::vector<std::string> ClipNames() const;

  TempFolder folder;
  std::shared_ptr<const Rig> rig;  // The rig that LoadFile last imported, or null if that failed.
};

}  // namespace posecast::test
