#include "viewer/model.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "viewer/shaders.h"
#include "viewer/texture.h"

namespace viewer {
namespace {

using posecast::Vertex;

// Creates a buffer that holds `elements`, leaves it bound to `target`, and returns it.
template <typename Element>
GLuint UploadBuffer(GLenum target, const std::vector<Element>& elements) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(elements.size() * sizeof(Element)), elements.data(), GL_STATIC_DRAW);
  return buffer;
}

// Binds a shader's input to the member of Vertex at `offset`.
void BindAttribute(GLuint location, int size, GLenum type, size_t offset) {
  glEnableVertexAttribArray(location);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer.
  glVertexAttribPointer(location, size, type, GL_FALSE, sizeof(Vertex), reinterpret_cast<const void*>(offset));
}

// Uploads the offsets of the part's morph shapes, grouped by vertex, and returns their buffer texture. It also gives
// the bound vertex array the input that says where each vertex's offsets are.
GLuint UploadMorphOffsets(const posecast::MeshPart& part, int first_control) {
  std::vector<glm::ivec2> ranges(part.vertices.size(), glm::ivec2(0));  // Each has a first offset and a count.
  for (const posecast::MorphShape& shape : part.shapes) {
    for (const auto& offset : shape.offsets) ++ranges[offset.vertex].y;
  }
  int count = 0;
  for (glm::ivec2& range : ranges) range = {std::exchange(count, count + range.y), 0};

  std::vector<glm::vec4> texels(2 * std::max(count, 1));
  int control = first_control;
  for (const posecast::MorphShape& shape : part.shapes) {
    ++control;
    for (const auto& [vertex, position, normal] : shape.offsets) {
      const int at = ranges[vertex].x + ranges[vertex].y++;
      texels[2 * at] = {position, control};
      texels[2 * at + 1] = {normal, 0};
    }
  }
  UploadBuffer(GL_ARRAY_BUFFER, ranges);
  glEnableVertexAttribArray(5);
  glVertexAttribIPointer(5, 2, GL_INT, 0, nullptr);

  GLuint texture = 0;
  glGenTextures(1, &texture);
  glActiveTexture(GL_TEXTURE0 + kMorphUnit);
  glBindTexture(GL_TEXTURE_BUFFER, texture);
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, UploadBuffer(GL_TEXTURE_BUFFER, texels));
  return texture;
}

}  // namespace

Model::Model(const posecast::Mesh& mesh) : mesh_(mesh) {
  glActiveTexture(GL_TEXTURE0);
  const GLuint white = UploadWhiteTexture();
  std::vector<GLuint> textures(mesh.textures.size());
  std::ranges::transform(mesh.textures, textures.begin(), UploadTexture);

  int controls = 0;
  for (const posecast::MeshPart& source : mesh.parts) {
    Part& part = parts_.emplace_back(
        Part{.texture = source.texture ? textures[*source.texture] : white, .first_control = controls});
    controls += 1 + static_cast<int>(source.shapes.size());
    glGenVertexArrays(1, &part.vertex_array);
    glBindVertexArray(part.vertex_array);
    UploadBuffer(GL_ARRAY_BUFFER, source.vertices);
    UploadBuffer(GL_ELEMENT_ARRAY_BUFFER, source.indices);
    BindAttribute(0, 3, GL_FLOAT, offsetof(Vertex, position));
    BindAttribute(1, 3, GL_FLOAT, offsetof(Vertex, normal));
    BindAttribute(2, 4, GL_UNSIGNED_INT, offsetof(Vertex, bindings));
    BindAttribute(3, 4, GL_FLOAT, offsetof(Vertex, weights));
    BindAttribute(4, 2, GL_FLOAT, offsetof(Vertex, texture_coordinates));
    part.morph_offsets = UploadMorphOffsets(source, part.first_control);
  }
}

void Model::AppendControls(const posecast::Character& character, std::vector<glm::vec4>& texels) const {
  int count = 0;
  const auto append = [&](float control) {
    if (count % 4 == 0) texels.emplace_back(0.0f);
    texels.back()[count++ % 4] = control;
  };
  const std::span<const float> weights = character.morph_weights();
  for (const posecast::MeshPart& part : mesh_.parts) {
    append(character.ShowsPart(part.name) ? 1 : 0);
    for (const posecast::MorphShape& shape : part.shapes) append(shape.InfluenceAt(weights[shape.morph]));
  }
}

void Model::Draw(GLuint program, int instances) const {
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    const posecast::MeshPart& source = mesh_.parts[i];
    glUniform4fv(glGetUniformLocation(program, "base_colour"), 1, &source.base_color.x);
    glUniform1f(glGetUniformLocation(program, "alpha_cutoff"), source.alpha_cutoff);
    glUniform1i(glGetUniformLocation(program, "first_control"), part.first_control);
    glActiveTexture(GL_TEXTURE0 + kMorphUnit);
    glBindTexture(GL_TEXTURE_BUFFER, part.morph_offsets);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, part.texture);
    glBindVertexArray(part.vertex_array);
    glDrawElementsInstanced(GL_TRIANGLES, static_cast<GLsizei>(source.indices.size()), GL_UNSIGNED_INT, nullptr,
                            instances);
  }
}

}  // namespace viewer
