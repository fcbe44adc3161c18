#pragma once

#include <epoxy/gl.h>

namespace viewer {

// Positions are relative to the camera's centre. Both take the same uniforms for their light and fog.

// `instances` holds, for each character, a tint and then three rows of each of its skinning matrices.
GLuint CompileCharacterProgram();
// It needs no vertices: draw a strip of four.
GLuint CompileGroundProgram();

}  // namespace viewer
