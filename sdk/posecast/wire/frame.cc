#include "posecast/wire/frame.h"

#include <algorithm>
#include <iterator>

namespace posecast {

Resume Frame::ToResume() const {
  Resume resume{world_id, tick};
  std::ranges::transform(characters, std::back_inserter(resume.characters), &CharacterFrame::id);
  if (loading.empty()) return resume;
  resume.characters.insert(resume.characters.end(), loading.begin(), loading.end());
  std::ranges::sort(resume.characters);
  resume.characters.erase(std::ranges::unique(resume.characters).begin(), resume.characters.end());
  return resume;
}

}  // namespace posecast
