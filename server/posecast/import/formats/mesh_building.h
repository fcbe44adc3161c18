// The steps of building a mesh that the glTF and FBX readers share: textures, skin weights and normals.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "posecast/wire/rig_info.h"

namespace posecast {

// The limit on the vertices of all of a model's meshes together.
inline constexpr size_t kMaxVertices = 4'000'000;

// Whether the bytes start as a PNG, JPEG or WebP file does. Textures go to every client, so a model must not be able to
// pass off another file as one.
bool IsImageFile(std::string_view bytes);

// Returns the index in `mesh` of the texture whose image bytes are `file`, adding the texture if it is new.
uint32_t FindOrAddTexture(const std::string& file, Mesh& mesh);

// Adds a skin weight to the vertex, which keeps only its four heaviest.
void AddInfluence(uint32_t binding, float weight, Vertex& vertex);

// Normalizes each vertex's skin weights and its normal. A missing normal is computed from the faces.
void FinishVertices(MeshPart& part);

}  // namespace posecast
