#include "viewer/texture.h"

#include <array>
#include <cstdint>
#include <iostream>
#include <memory>

#include <stb_image.h>
#include <webp/decode.h>

namespace viewer {
namespace {

GLuint UploadPixels(const uint8_t* rgba, int width, int height) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
  glGenerateMipmap(GL_TEXTURE_2D);
  return texture;
}

}  // namespace

GLuint UploadWhiteTexture() { return UploadPixels(std::array<uint8_t, 4>{255, 255, 255, 255}.data(), 1, 1); }

GLuint UploadTexture(const std::string& file) {
  using Pixels = std::unique_ptr<uint8_t, void (*)(void*)>;
  const auto* bytes = reinterpret_cast<const uint8_t*>(file.data());
  int width = 0;
  int height = 0;
  const Pixels pixels =
      file.starts_with("RIFF")
          ? Pixels(WebPDecodeRGBA(bytes, file.size(), &width, &height), WebPFree)
          : Pixels(stbi_load_from_memory(bytes, static_cast<int>(file.size()), &width, &height, nullptr, 4),
                   stbi_image_free);
  if (pixels != nullptr) return UploadPixels(pixels.get(), width, height);
  std::cerr << "warning: a texture cannot be decoded, so its part of the mesh is drawn without it\n";
  return UploadWhiteTexture();
}

}  // namespace viewer
