// Reading glTF files that Draco or meshopt has compressed.
#include <nlohmann/json.hpp>

#include "support/models/compressed_gltf.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

using CompressedGltf = ImportFixture;

TEST_F(CompressedGltf, MeshoptKeysAndQuantizedMeshesAreDecoded) {
  nlohmann::json json = nlohmann::json::parse(MeshoptGltf());
  ASSERT_EQ(LoadFile("a.gltf", json.dump()), "");
  EXPECT_THAT(Skinned(rig->mesh.parts.at(0).vertices.at(1), 1), IsWithin(1e-3, glm::dvec3(0, 2, 0)));

  json["buffers"][1].erase("extensions");
  EXPECT_EQ(LoadFile("a.gltf", json.dump()), "");

  nlohmann::json& how = json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"];
  how["count"] = 200;
  EXPECT_THAT(LoadFile("a.gltf", json.dump()), HasSubstr("meshopt data is damaged"));
  how["count"] = 1'000'000'000;
  EXPECT_THAT(LoadFile("a.gltf", json.dump()), HasSubstr("limit"));
  how["byteStride"] = 6;
  EXPECT_THAT(LoadFile("a.gltf", json.dump()), HasSubstr("do not fit"));
}

TEST_F(CompressedGltf, DracoMeshesAreDecoded) {
  ASSERT_EQ(LoadFile("a.gltf", DracoGltf()), "");
  const MeshPart& part = rig->mesh.parts.at(0);
  const auto corner = [&](size_t i) { return part.vertices.at(part.indices.at(i)).position; };
  EXPECT_THAT(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), IsAt(0, 0, 6));
  EXPECT_THAT(LoadFile("a.gltf", DracoGltf(16)), HasSubstr("Draco data is damaged"));
}

}  // namespace
}  // namespace posecast::test
