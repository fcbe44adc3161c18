#include "posecast/wire/frame.h"

#include <algorithm>
#include <iterator>

namespace posecast {

Resume Frame::ToResume() const {
  Resume resume{world_id, tick};
  std::ranges::transform(characters, std::back_inserter(resume.characters), &CharacterFrame::id);
  return resume;
}

}  // namespace posecast
