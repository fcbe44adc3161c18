// The means by which nodes write the recipe of a character's pose.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "posecast/graph/arcs/arcs.h"
#include "posecast/graph/runtime/append.h"
#include "posecast/pose/recipe.h"

namespace posecast::graph {

// Clamps the coverage of a pose that is on the recipe's stack to just above 0. A product of weights could otherwise
// underflow to 0, which means that there is no pose.
constexpr double NonZeroCoverage(double coverage) { return std::max(coverage, 1e-30); }

// Appends operations to a recipe. Nodes pass it down by value, since it also knows which program they belong to and
// whether they are in a layer.
class RecipeWriter {
 public:
  using Kind = Operation::Kind;

  // If `notes_mixes` is set, NoteMix passes each mix on to the character's arcs.
  RecipeWriter(std::vector<Operation>& operations, uint8_t library, bool in_layer, bool notes_mixes)
      : operations_(&operations), library_(library), in_layer_(in_layer), notes_mixes_(notes_mixes) {}

  // Returns whether the nodes are inside a layer. There, a state without a pose writes nothing; elsewhere it writes the
  // rest pose.
  bool in_layer() const { return in_layer_; }
  // Returns a writer to the same recipe, for the nodes inside a layer.
  RecipeWriter InLayer() const { return {*operations_, library_, true, notes_mixes_}; }
  // Returns a writer to the same recipe, for the nodes of the program whose library index is `library`.
  RecipeWriter InLibrary(uint8_t library) const { return {*operations_, library, in_layer_, notes_mixes_}; }

  // Each of these writes the Operation of the same name. Clips and masks are indices in the writer's library.
  void Rest() { Write(Kind::kRest, 0); }
  void Sample(uint16_t clip, double time) { FromLibrary(Kind::kSample, clip, time); }
  void Mix(double share, uint16_t mask = Operation::kNone) { FromLibrary(Kind::kMix, mask, share); }
  void Add(double share, uint16_t mask) { FromLibrary(Kind::kAdd, mask, share); }
  void BlendMask(double share, uint16_t mask) { FromLibrary(Kind::kBlendMask, mask, share); }

  // Reports the mix that was just written to `arcs`, which keeps mixed rotations from flipping (see arcs.h). Call this
  // straight after writing each kMix, kMixThree, kAdd or kRotate.
  void NoteMix(ArcWorkspace& arcs, MixSite site, MixInputs inputs = {0, 1, 2}) {
    if (notes_mixes_) arcs.NoteMix(site, inputs, *operations_);
  }

  // Mixes the top pose into the one under it, by `share`. `under` and `over` are their coverages, and one with a
  // coverage of 0 is not on the stack. Returns the coverage of the result.
  double FadeIn(double under, double over, double share, ArcWorkspace& arcs, MixSite site) {
    if (under == 0 && over == 0) return 0;
    const double total = NonZeroCoverage(under * (1 - share) + over * share);
    if (under == 0 || over == 0) return total;
    Mix(over * share / total);
    NoteMix(arcs, site);
    return total;
  }

  // Writes a kArgument operation, which passes `value` and `index` to the next operation of any other kind.
  void Argument(double value, uint16_t index = Operation::kNone) { Write(Kind::kArgument, value, index); }

  // Writes a vector as three arguments, of which the first has `index`.
  void Arguments(const glm::dvec3& vector, uint16_t index = Operation::kNone) {
    Argument(vector.x, index);
    Argument(vector.y);
    Argument(vector.z);
  }
  // Writes an operation that names nothing in a library.
  void Write(Kind kind, double value, uint16_t index = Operation::kNone) {
    Append(*operations_, {kind, 0, index, static_cast<float>(value)});
  }

  std::vector<Operation>& operations() { return *operations_; }

 private:
  // Writes an operation whose `index` refers to a clip or mask in the writer's library.
  void FromLibrary(Kind kind, uint16_t index, double value) {
    Append(*operations_, {kind, library_, index, static_cast<float>(value)});
  }

  std::vector<Operation>* operations_;
  uint8_t library_;
  bool in_layer_;
  bool notes_mixes_;
};

}  // namespace posecast::graph
