#pragma once

#include <span>
#include <vector>

#include "posecast/codec/channel.h"
#include "posecast/pose/recipe.h"

namespace posecast::wire {

// One character's recipes, at either end of the chain. A recipe's shape, which is all but its values, is sent only
// when it changes, and a value only when it is not as predicted.
class RecipeCodec {
 public:
  void Encode(const Recipe& recipe, BitWriter& bits);
  void Decode(BitReader& bits);

  void WriteState(BitWriter& bits) const;
  void ReadState(BitReader& bits);

  // They may be malformed.
  std::vector<Operation> Operations() const;

 private:
  struct Step {
    Operation shape;  // Its value is 0.
    Channel value;
    bool is_new = false;  // Its channel has no value yet.
  };

  // Keeps the first `front` and the last `back` steps, and puts these between them.
  void Reshape(size_t front, size_t back, std::span<const Operation> middle);

  std::vector<Step> steps_;
};

}  // namespace posecast::wire
