// The viewer's two shader programs. Both take positions relative to the camera's centre, and the same uniforms for
// light and fog. Each function throws if its program does not compile.
#pragma once

#include <epoxy/gl.h>

namespace viewer {

// Returns the program that skins and lights characters. Its buffer texture `instances` holds, for each character, a
// tint and then three rows of each skinning matrix.
GLuint CompileCharacterProgram();
// Returns the program that draws the ground. It needs no vertex data: draw a triangle strip of four vertices.
GLuint CompileGroundProgram();

}  // namespace viewer
