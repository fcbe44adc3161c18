// A rig's mesh in the form that OpenGL draws.
#pragma once

#include <string>
#include <vector>

#include <epoxy/gl.h>

#include "posecast/playback/scene.h"

namespace viewer {

// A rig's mesh and textures, uploaded to the graphics card. They are freed only with the OpenGL context.
//
// Each character has *controls* for it: for each part, 1 or 0 to show or hide it, and then the influence of each of the
// part's morph shapes.
class Model {
 public:
  // `mesh` must outlive the model.
  explicit Model(const posecast::Mesh& mesh);

  // Appends the character's controls to `texels`, four to a texel.
  void AppendControls(const posecast::Character& character, std::vector<glm::vec4>& texels) const;
  // Draws `instances` copies of the mesh with `program`, the character program of shaders.h, which must be in use.
  void Draw(GLuint program, int instances) const;

  bool empty() const { return parts_.empty(); }

 private:
  // What the graphics card holds of one part of the mesh.
  struct Part {
    GLuint vertex_array = 0;
    GLuint texture = 0;
    GLuint morph_offsets = 0;  // A buffer texture, as the shader's `morph_offsets` reads it.
    int first_control = 0;
  };

  const posecast::Mesh& mesh_;
  std::vector<Part> parts_;
};

}  // namespace viewer
