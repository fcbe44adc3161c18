// Draws the viewer's 3D scene with OpenGL.
#pragma once

#include <map>
#include <vector>

#include "posecast/playback/scene.h"
#include "viewer/camera.h"
#include "viewer/mesh_cache.h"
#include "viewer/settings.h"

namespace viewer {

// Draws a scene's characters and their shadows on a lit ground. All the characters of one rig are drawn together, as
// instances that are skinned on the graphics card.
class Renderer {
 public:
  Renderer();

  // Draws one frame into the window, whose `size` is in pixels.
  void Draw(const posecast::Scene& scene, MeshCache& meshes, const Camera& camera, const Settings& settings,
            const glm::ivec2& size);

 private:
  // The data of all the characters that share a model, laid out as the shader reads it.
  struct InstanceBatch {
    std::vector<glm::vec4> texels;
    int instance_size = 0;  // Texels for each character.
    int controls_at = 0;    // The first of a character's texels that holds controls.
  };

  // Fills `batches_` with the tint, the skinning matrices and the controls of each character.
  void FillBatches(const posecast::Scene& scene, MeshCache& meshes, const Camera& camera, const Settings& settings);
  // Draws every batch. With `is_shadow`, it skips shading, since the shadow map needs only depth.
  void DrawCharacters(const glm::mat4& view_projection, bool is_shadow) const;
  void DrawGround(const glm::mat4& view_projection, const Camera& camera) const;

  GLuint character_program_;
  GLuint ground_program_;
  GLuint instance_buffer_ = 0;  // The buffer through which a batch's texels reach the shader.
  GLuint shadow_map_ = 0;
  GLuint shadow_framebuffer_ = 0;
  GLuint no_vertices_ = 0;  // An empty vertex array, for drawing the ground.
  GLint max_texels_ = 0;    // The largest buffer texture that the graphics card allows.
  std::map<const Model*, InstanceBatch> batches_;
};

}  // namespace viewer
