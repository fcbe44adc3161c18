#include "viewer/renderer.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/matrix_transform.hpp>

#include "viewer/shaders.h"

namespace viewer {
namespace {

constexpr int kShadowMapSize = 4096;
// The texture units of the instance buffer and of the shadow map.
constexpr int kInstanceUnit = 1;
constexpr int kShadowUnit = 2;
constexpr glm::vec3 kSky(0.76f, 0.82f, 0.89f);
constexpr glm::vec3 kTowardsSun(-0.36f, 0.8f, 0.48f);

// Makes a shader program current, and sets its uniforms by name.
class Uniforms {
 public:
  explicit Uniforms(GLuint program) : program_(program) { glUseProgram(program); }

  GLint Find(const char* name) const { return glGetUniformLocation(program_, name); }
  void Set(const char* name, int value) const { glUniform1i(Find(name), value); }
  void Set(const char* name, float value) const { glUniform1f(Find(name), value); }
  void Set(const char* name, const glm::vec2& value) const { glUniform2fv(Find(name), 1, &value.x); }
  void Set(const char* name, const glm::vec3& value) const { glUniform3fv(Find(name), 1, &value.x); }
  void Set(const char* name, const glm::mat4& value) const { glUniformMatrix4fv(Find(name), 1, GL_FALSE, &value[0].x); }

 private:
  GLuint program_;
};

void BindShadowMap(GLuint texture) {
  glActiveTexture(GL_TEXTURE0 + kShadowUnit);
  glBindTexture(GL_TEXTURE_2D, texture);
}

}  // namespace

Renderer::Renderer() : character_program_(CompileCharacterProgram()), ground_program_(CompileGroundProgram()) {
  glGenVertexArrays(1, &no_vertices_);
  glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &max_texels_);

  GLuint instance_texture = 0;
  glGenBuffers(1, &instance_buffer_);
  glBindBuffer(GL_TEXTURE_BUFFER, instance_buffer_);
  glGenTextures(1, &instance_texture);
  glActiveTexture(GL_TEXTURE0 + kInstanceUnit);
  glBindTexture(GL_TEXTURE_BUFFER, instance_texture);
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, instance_buffer_);

  glGenTextures(1, &shadow_map_);
  BindShadowMap(shadow_map_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, kShadowMapSize, kShadowMapSize, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
               nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glGenFramebuffers(1, &shadow_framebuffer_);
  glBindFramebuffer(GL_FRAMEBUFFER, shadow_framebuffer_);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, shadow_map_, 0);
  glDrawBuffer(GL_NONE);
  glReadBuffer(GL_NONE);
}

void Renderer::Draw(const posecast::Scene& scene, MeshCache& meshes, const Camera& camera, const Settings& settings,
                    const glm::ivec2& size) {
  FillBatches(scene, meshes, camera, settings);

  const float reach = 2 * camera.distance + 10 * camera.height;
  const glm::mat4 from_sun = glm::ortho(-reach, reach, -reach, reach, -2 * reach, 2 * reach) *
                             glm::lookAt(glm::vec3(0), -kTowardsSun, glm::vec3(0, 1, 0));
  for (const GLuint program : {character_program_, ground_program_}) {
    const Uniforms uniforms(program);
    uniforms.Set("eye", camera.eye());
    uniforms.Set("sun", kTowardsSun);
    uniforms.Set("sky", kSky);
    uniforms.Set("fog_distance", 3 * camera.distance + 50 * camera.height);
    uniforms.Set("sun_view_projection", from_sun);
    uniforms.Set("shadow_texel", 2 * reach / kShadowMapSize);
    uniforms.Set("shadows", kShadowUnit);
  }
  glEnable(GL_DEPTH_TEST);

  BindShadowMap(0);
  glBindFramebuffer(GL_FRAMEBUFFER, shadow_framebuffer_);
  glViewport(0, 0, kShadowMapSize, kShadowMapSize);
  glClear(GL_DEPTH_BUFFER_BIT);
  DrawCharacters(from_sun, /*is_shadow=*/true);

  BindShadowMap(shadow_map_);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glViewport(0, 0, size.x, size.y);
  glClearColor(kSky.x, kSky.y, kSky.z, 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  const glm::mat4 from_camera = camera.ViewProjection(static_cast<float>(size.x) / static_cast<float>(size.y));
  DrawCharacters(from_camera, /*is_shadow=*/false);
  DrawGround(from_camera, camera);
}

void Renderer::FillBatches(const posecast::Scene& scene, MeshCache& meshes, const Camera& camera,
                           const Settings& settings) {
  for (auto& [model, batch] : batches_) batch.texels.clear();
  if (!settings.meshes) return;
  for (const posecast::Character& character : scene.characters()) {
    const Model* model = meshes.Find(character);
    if (model == nullptr) continue;
    InstanceBatch& batch = batches_[model];
    const size_t first = batch.texels.size();
    batch.controls_at = 1 + 3 * static_cast<int>(character.skinning_matrices().size());
    batch.texels.emplace_back(ColourOfTier(character.tier()), settings.tiers ? 0.8f : 0);
    const glm::mat4 transform = camera.TransformOf(character.placement());
    for (const glm::mat4& skinning : character.skinning_matrices()) {
      const glm::mat4 rows = glm::transpose(transform * skinning);
      batch.texels.insert(batch.texels.end(), {rows[0], rows[1], rows[2]});
    }
    model->AppendControls(character, batch.texels);
    batch.instance_size = static_cast<int>(batch.texels.size() - first);
  }
}

void Renderer::DrawCharacters(const glm::mat4& view_projection, bool is_shadow) const {
  const Uniforms uniforms(character_program_);
  uniforms.Set("view_projection", view_projection);
  uniforms.Set("instances", kInstanceUnit);
  uniforms.Set("morph_offsets", kMorphUnit);
  uniforms.Set("is_shadow", is_shadow ? 1 : 0);
  glBindBuffer(GL_TEXTURE_BUFFER, instance_buffer_);
  for (const auto& [model, batch] : batches_) {
    uniforms.Set("instance_size", batch.instance_size);
    uniforms.Set("controls_at", batch.controls_at);
    const size_t most = std::max(max_texels_ / batch.instance_size, 1) * batch.instance_size;
    for (size_t first = 0; first < batch.texels.size(); first += most) {
      const size_t texels = std::min(most, batch.texels.size() - first);
      glBufferData(GL_TEXTURE_BUFFER, static_cast<GLsizeiptr>(texels * sizeof(glm::vec4)), &batch.texels[first],
                   GL_STREAM_DRAW);
      model->Draw(character_program_, static_cast<int>(texels) / batch.instance_size);
    }
  }
}

// A tile's side is a power of ten metres, so that the ground shows the scale.
void Renderer::DrawGround(const glm::mat4& view_projection, const Camera& camera) const {
  const double tile = std::pow(10.0, std::round(std::log10(camera.height)));
  const Uniforms uniforms(ground_program_);
  uniforms.Set("view_projection", view_projection);
  uniforms.Set("tile", static_cast<float>(tile));
  uniforms.Set("origin", glm::vec2(glm::mod(glm::dvec2(camera.centre.x, camera.centre.z), 2 * tile)));
  glBindVertexArray(no_vertices_);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

}  // namespace viewer
