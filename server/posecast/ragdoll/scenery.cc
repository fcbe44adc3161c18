#include "posecast/ragdoll/scenery.h"

namespace posecast::ragdoll {
namespace {

std::shared_ptr<const Fixture> MakeFixture(const Obstacle& obstacle) {
  auto fixture = std::make_shared<Fixture>(Fixture{ToBullet(obstacle.placement)});
  if (obstacle.indices.empty()) {
    fixture->shape = MakeShape(obstacle.half_extents, obstacle.radius);
    return fixture;
  }
  fixture->triangles = std::make_unique<btTriangleMesh>();
  const auto corner = [&](size_t index) { return ToBullet(glm::dvec3(obstacle.vertices[obstacle.indices[index]])); };
  for (size_t i = 0; i < obstacle.indices.size(); i += 3)
    fixture->triangles->addTriangle(corner(i), corner(i + 1), corner(i + 2));
  fixture->shape =
      std::make_unique<btBvhTriangleMeshShape>(fixture->triangles.get(), /*useQuantizedAabbCompression=*/true);
  return fixture;
}

}  // namespace

void Scenery::SetGround(std::optional<double> height) {
  ++version_;
  ground_ = nullptr;
  if (!height) return;
  ground_ = std::make_shared<Fixture>(
      Fixture{btTransform::getIdentity(), nullptr, std::make_unique<btStaticPlaneShape>(btVector3(0, 1, 0), *height)});
}

void Scenery::Set(const Obstacle& obstacle) {
  Remove(obstacle.name);
  Entry& entry = obstacles_[obstacle.name];
  entry.fixture = MakeFixture(obstacle);
  btVector3 least;
  btVector3 most;
  entry.fixture->shape->getAabb(entry.fixture->transform, least, most);
  entry.leaf = tree_.insert(btDbvtVolume::FromMM(least, most), &entry);
  // A level that is added row by row would otherwise make the tree a list.
  tree_.optimizeIncremental(1);
}

void Scenery::Remove(const std::string& name) {
  ++version_;
  if (const auto removed = obstacles_.extract(name)) tree_.remove(removed.mapped().leaf);
}

Fixtures Scenery::Within(const btVector3& least, const btVector3& most) const {
  struct Collector : btDbvt::ICollide {
    using btDbvt::ICollide::Process;
    void Process(const btDbvtNode* leaf) override { found.push_back(static_cast<const Entry*>(leaf->data)->fixture); }

    Fixtures found;
  } collector;
  if (ground_ != nullptr) collector.found.push_back(ground_);
  tree_.collideTV(tree_.m_root, btDbvtVolume::FromMM(least, most), collector);
  return std::move(collector.found);
}

}  // namespace posecast::ragdoll
