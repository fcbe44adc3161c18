#include "viewer/model.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include <stb_image.h>

namespace viewer {
namespace {

using posecast::Vertex;

// Makes a texture from the bytes of an image file. If `file` is empty or cannot be decoded, the texture is white.
GLuint UploadTexture(const std::string& file) {
  int width = 1;
  int height = 1;
  stbi_uc* pixels = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()), static_cast<int>(file.size()),
                                          &width, &height, nullptr, 4);
  constexpr std::array<stbi_uc, 4> kWhite = {255, 255, 255, 255};
  if (pixels == nullptr) width = height = 1;
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               pixels != nullptr ? pixels : kWhite.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  stbi_image_free(pixels);
  return texture;
}

// Creates a buffer that holds `elements`, and leaves it bound to `target`.
template <typename Element>
void UploadBuffer(GLenum target, const std::vector<Element>& elements) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(elements.size() * sizeof(Element)), elements.data(), GL_STATIC_DRAW);
}

// Binds a shader's input to the member of Vertex at `offset`.
void BindAttribute(GLuint location, int size, GLenum type, size_t offset) {
  glEnableVertexAttribArray(location);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer.
  glVertexAttribPointer(location, size, type, GL_FALSE, sizeof(Vertex), reinterpret_cast<const void*>(offset));
}

}  // namespace

Model::Model(const posecast::Mesh& mesh) {
  glActiveTexture(GL_TEXTURE0);
  const GLuint white = UploadTexture("");
  std::vector<GLuint> textures(mesh.textures.size());
  std::ranges::transform(mesh.textures, textures.begin(), UploadTexture);

  for (const auto& [vertices, indices, colour, texture] : mesh.parts) {
    Part& part = parts_.emplace_back(
        Part{0, static_cast<GLsizei>(indices.size()), texture ? textures[*texture] : white, colour});
    glGenVertexArrays(1, &part.vertex_array);
    glBindVertexArray(part.vertex_array);
    UploadBuffer(GL_ARRAY_BUFFER, vertices);
    UploadBuffer(GL_ELEMENT_ARRAY_BUFFER, indices);
    BindAttribute(0, 3, GL_FLOAT, offsetof(Vertex, position));
    BindAttribute(1, 3, GL_FLOAT, offsetof(Vertex, normal));
    BindAttribute(2, 4, GL_UNSIGNED_INT, offsetof(Vertex, bindings));
    BindAttribute(3, 4, GL_FLOAT, offsetof(Vertex, weights));
    BindAttribute(4, 2, GL_FLOAT, offsetof(Vertex, texture_coordinates));
  }
}

void Model::Draw(int instances, GLint base_colour) const {
  glActiveTexture(GL_TEXTURE0);
  for (const Part& part : parts_) {
    glUniform4fv(base_colour, 1, &part.colour.x);
    glBindTexture(GL_TEXTURE_2D, part.texture);
    glBindVertexArray(part.vertex_array);
    glDrawElementsInstanced(GL_TRIANGLES, part.indices, GL_UNSIGNED_INT, nullptr, instances);
  }
}

}  // namespace viewer
