// Turns image files into OpenGL textures.
#pragma once

#include <string>

#include <epoxy/gl.h>

namespace viewer {

GLuint UploadWhiteTexture();
// Makes a texture from the bytes of a PNG, JPEG or WebP file. If they cannot be decoded, it warns, and the texture is
// white.
GLuint UploadTexture(const std::string& file);

}  // namespace viewer
