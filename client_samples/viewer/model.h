#pragma once

#include <vector>

#include <epoxy/gl.h>

#include "posecast/wire/rig_info.h"

namespace viewer {

// A rig's mesh and textures on the graphics card.
class Model {
 public:
  explicit Model(const posecast::Mesh& mesh);

  // With the program in use, whose base colour is the uniform at that location, times texture unit 0.
  void Draw(int instances, GLint base_colour) const;

  bool empty() const { return parts_.empty(); }

 private:
  struct Part {
    GLuint vertex_array;
    GLsizei indices;
    GLuint texture;
    glm::vec4 colour;
  };

  std::vector<Part> parts_;
};

}  // namespace viewer
