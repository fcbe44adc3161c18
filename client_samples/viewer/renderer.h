#pragma once

#include <map>
#include <vector>

#include "posecast/playback/scene.h"
#include "viewer/camera.h"
#include "viewer/settings.h"
#include "viewer/wardrobe.h"

namespace viewer {

// Draws a scene's characters, all of one rig at a time, on a lit ground with their shadows.
class Renderer {
 public:
  Renderer();

  void Draw(const posecast::Scene& scene, Wardrobe& wardrobe, const Camera& camera, const Settings& settings,
            const glm::ivec2& size);

 private:
  // The characters of one model, as the shader reads them.
  struct Troupe {
    std::vector<glm::vec4> texels;
    int instance_size = 0;
  };

  void Gather(const posecast::Scene& scene, Wardrobe& wardrobe, const Camera& camera, const Settings& settings);
  void DrawCharacters(const glm::mat4& view_projection, bool is_shadow) const;
  void DrawGround(const glm::mat4& view_projection, const Camera& camera) const;

  GLuint character_program_;
  GLuint ground_program_;
  GLuint instance_buffer_ = 0;
  GLuint shadow_map_ = 0;
  GLuint shadow_framebuffer_ = 0;
  GLuint no_vertices_ = 0;
  GLint most_texels_ = 0;
  std::map<const Model*, Troupe> troupes_;
};

}  // namespace viewer
