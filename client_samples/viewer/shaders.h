// The viewer's two shader programs. Both take positions relative to the camera's centre, and the same uniforms for
// light and fog. Each function throws if its program does not compile.
#pragma once

#include <epoxy/gl.h>

namespace viewer {

// The texture unit of the character program's `morph_offsets`.
inline constexpr int kMorphUnit = 3;

// Returns the program that morphs, skins and lights characters. Its buffer texture `instances` holds, for each
// character, a tint, three rows of each skinning matrix, and from the texel `controls_at` on, the controls that model.h
// describes. `morph_offsets` has two texels for each offset: its position with the index of its control, and its
// normal.
GLuint CompileCharacterProgram();
// Returns the program that draws the ground. It needs no vertex data: draw a triangle strip of four vertices.
GLuint CompileGroundProgram();

}  // namespace viewer
