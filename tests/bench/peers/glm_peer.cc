// The peer that is always there: the tests' plain evaluator, which computes one joint at a time with glm.
#include "bench/peers/peer.h"
#include "oracle/oracle.h"

namespace posecast::bench {
namespace {

class GlmPeer final : public Peer {
 public:
  explicit GlmPeer(const Skeleton& skeleton) : oracle_(skeleton) {}

  void SetRecipes(std::span<const Recipe> recipes) override { recipes_ = recipes; }
  void Pose(size_t character) override { pose_ = oracle_.ModelPose(recipes_[character]); }
  glm::vec3 PositionOf(int joint) const override { return pose_[joint][3]; }

 private:
  Oracle oracle_;
  std::span<const Recipe> recipes_;
  std::span<const glm::mat4> pose_;
};

}  // namespace

std::unique_ptr<Peer> MakeGlmPeer(const Skeleton& skeleton) { return std::make_unique<GlmPeer>(skeleton); }

#ifndef POSECAST_HAS_OZZ
std::unique_ptr<Peer> MakeOzzPeer(const Skeleton& /*skeleton*/, const OzzSetUp& /*set_up*/) { return nullptr; }
#endif

}  // namespace posecast::bench
