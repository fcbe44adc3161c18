// A rig's mesh in the form that OpenGL draws.
#pragma once

#include <vector>

#include <epoxy/gl.h>

#include "posecast/wire/rig_info.h"

namespace viewer {

// A rig's mesh and textures, uploaded to the graphics card. They are freed only with the OpenGL context.
class Model {
 public:
  explicit Model(const posecast::Mesh& mesh);

  // Draws `instances` copies of the mesh with the current shader program. For each part of the mesh, it sets the
  // uniform at the location `base_colour`, and binds the part's texture to unit 0.
  void Draw(int instances, GLint base_colour) const;

  bool empty() const { return parts_.empty(); }

 private:
  // A piece of the mesh that has one material.
  struct Part {
    GLuint vertex_array;
    GLsizei indices;  // How many indices the part has.
    GLuint texture;
    glm::vec4 colour;
  };

  std::vector<Part> parts_;
};

}  // namespace viewer
