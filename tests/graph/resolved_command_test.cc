// Which commands the graph handles, and which of those need a trial.
#include <gtest/gtest.h>

#include "posecast/graph/instance/resolved_command.h"

namespace posecast::graph {
namespace {

template <typename... C>
constexpr int kGraphCommandCount = (int{kIsGraphCommand<C>} + ...);

TEST(GraphCommands, AreThoseThatHaveAHandler) {
  EXPECT_EQ((kGraphCommandCount<SetParameter, Place, SetRate, Play, Attach, Detach, SetLayerWeight, ChangeGraph,
                                ControlClip>),
            9);
  EXPECT_EQ((kGraphCommandCount<Bind, Unbind, KeepFullDetail, ApplyRootMotion, SetGroups, MarkInput, Follow, Wield,
                                Unwield, StartRagdoll, StopRagdoll>),
            0);
}

TEST(GraphCommands, ALayersWeightDependsOnTheStateOnlyIfTheMainGraphLacksTheLayer) {
  Program program;
  program.layer_weights["arms"] = {};
  const Catalog catalog;
  EXPECT_FALSE(DependsOnState(Resolve(SetLayerWeight{"arms", 0.5}, program, catalog).value()));
  EXPECT_TRUE(DependsOnState(Resolve(SetLayerWeight{"weapon/arms", 0.5}, program, catalog).value()));
}

TEST(GraphCommands, AWorldsCommandIsRefused) {
  EXPECT_EQ(Resolve(Bind{"team"}, Program(), Catalog()).status().code(), absl::StatusCode::kInvalidArgument);
}

}  // namespace
}  // namespace posecast::graph
