#include "posecast/graph/instance/state_block.h"

#include <utility>

namespace posecast::graph {
namespace {

// Leaves room for a few open windows and a frozen pose, so that a steady tick does not allocate.
constexpr size_t kUsualTailBytes = 128;

}  // namespace

StateBlock::StateBlock(const Program& program, const Placement& placement, uint64_t seed)
    : tail_offset_(program.layout.bytes()) {
  POSECAST_ASSERT(program.initial_state.size() == tail_offset_);
  bytes_.reserve(tail_offset_ + kUsualTailBytes);
  bytes_ = program.initial_state;
  (*this)[StateLayout::kPlacement] = placement;
  (*this)[StateLayout::kSeed] = seed;
}

void StateBlock::SetParameter(const Program& main, const Parameter& parameter, const Cells& cells) {
  POSECAST_ASSERT(main.Owns(parameter));
  for (int cell = 0; cell < CellsOf(parameter.info.type); ++cell) (*this)[parameter.cells[cell]] = cells[cell];
  if (parameter.trigger >= 0) (*this)[main.triggers[parameter.trigger].age] = 0;
}

void StateBlock::MoveTo(const Place& place) {
  Placement& placement = (*this)[StateLayout::kPlacement];
  if (!place.keeps_position) placement.position = place.placement.position;
  if (!place.keeps_rotation) placement.rotation = place.placement.rotation;
  (*this)[StateLayout::kTeleports] += place.teleport ? 1 : 0;
}

void StateBlock::ReplaceFields(std::vector<std::byte> fields) {
  bytes_ = std::move(fields);
  tail_offset_ = static_cast<uint32_t>(bytes_.size());
}

}  // namespace posecast::graph
