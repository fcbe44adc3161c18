#include "posecast/ragdoll/static_geometry.h"

namespace posecast::ragdoll {
namespace {

// Returns the obstacle as a triangle mesh if it has triangles, and otherwise as a rounded box.
std::shared_ptr<const StaticShape> MakeStaticShape(const Obstacle& obstacle) {
  auto static_shape = std::make_shared<StaticShape>(StaticShape{ToBullet(obstacle.placement)});
  if (obstacle.indices.empty()) {
    static_shape->shape = MakeShape(obstacle.half_extents, obstacle.radius);
    return static_shape;
  }
  static_shape->triangles = std::make_unique<btTriangleMesh>();
  const auto corner = [&](size_t index) { return ToBullet(glm::dvec3(obstacle.vertices[obstacle.indices[index]])); };
  for (size_t i = 0; i < obstacle.indices.size(); i += 3)
    static_shape->triangles->addTriangle(corner(i), corner(i + 1), corner(i + 2));
  static_shape->shape =
      std::make_unique<btBvhTriangleMeshShape>(static_shape->triangles.get(), /*useQuantizedAabbCompression=*/true);
  return static_shape;
}

}  // namespace

void StaticGeometry::SetGround(std::optional<double> height) {
  ++version_;
  ground_ = nullptr;
  if (!height) return;
  ground_ = std::make_shared<StaticShape>(StaticShape{
      btTransform::getIdentity(), nullptr, std::make_unique<btStaticPlaneShape>(btVector3(0, 1, 0), *height)});
}

void StaticGeometry::Set(const Obstacle& obstacle) {
  Remove(obstacle.name);
  Entry& entry = obstacles_[obstacle.name];
  entry.static_shape = MakeStaticShape(obstacle);
  btVector3 least;
  btVector3 most;
  entry.static_shape->shape->getAabb(entry.static_shape->transform, least, most);
  entry.leaf = tree_.insert(btDbvtVolume::FromMM(least, most), &entry);
  // Rebalances the tree a little. Obstacles that are added row by row would otherwise make it as slow as a list.
  tree_.optimizeIncremental(1);
}

void StaticGeometry::Remove(const std::string& name) {
  ++version_;
  if (const auto removed = obstacles_.extract(name)) tree_.remove(removed.mapped().leaf);
}

StaticShapes StaticGeometry::Within(const btVector3& least, const btVector3& most) const {
  struct Collector : btDbvt::ICollide {
    using btDbvt::ICollide::Process;
    void Process(const btDbvtNode* leaf) override {
      found.push_back(static_cast<const Entry*>(leaf->data)->static_shape);
    }

    StaticShapes found;
  } collector;
  if (ground_ != nullptr) collector.found.push_back(ground_);
  tree_.collideTV(tree_.m_root, btDbvtVolume::FromMM(least, most), collector);
  return std::move(collector.found);
}

}  // namespace posecast::ragdoll
