#include "posecast/import/humanoid/joint_name.h"

#include <algorithm>
#include <array>
#include <optional>

#include <absl/strings/ascii.h>

#include "posecast/import/body/body_parts.h"
#include "posecast/import/model/model.h"

namespace posecast {
namespace {

constexpr std::array<std::string_view, 2> kSideWords = {"left", "right"};

// The part of a word that names a side.
struct SideMark {
  int side;
  size_t start;
  size_t length;
};

// Finds the side in a word in lower case, which may be "left", "l", "lefthand", "armleft" or "lfemur".
std::optional<SideMark> FindSideMark(std::string_view word) {
  // A single letter counts only before one of these, or "ring" and "leg" would have sides.
  constexpr auto kParts = std::to_array<std::string_view>(
      {"ankle",  "arm",      "calf",    "clavicle", "collar",  "elbow", "eye",   "femur",    "finger",
       "foot",   "hand",     "forearm", "hip",      "humerus", "knee",  "leg",   "lowerarm", "shin",
       "radius", "shoulder", "thigh",   "thumb",    "tibia",   "toe",   "upleg", "upperarm", "wrist"});
  for (const int side : {kLeft, kRight}) {
    const std::string_view full = kSideWords[side];
    if (word.starts_with(full)) return SideMark{side, 0, full.size()};
    if (word.size() >= full.size() + 3 && word.ends_with(full))
      return SideMark{side, word.size() - full.size(), full.size()};
    const auto follows_letter = [&](std::string_view part) { return word.substr(1).starts_with(part); };
    if (word.front() == full.front() && (word.size() == 1 || std::ranges::any_of(kParts, follows_letter)))
      return SideMark{side, 0, 1};
  }
  return std::nullopt;
}

}  // namespace

JointName::JointName(std::string_view name) {
  for (std::string& word : SplitIntoWords(WithoutNamespace(name))) {
    if (const std::optional<SideMark> mark = FindSideMark(word)) {
      side_ = mark->side;
      word.erase(mark->start, mark->length);
    }
    letters_ += word;
    if (!word.empty()) words_.push_back(std::move(word));
  }
}

bool JointName::HasWord(Words words) const { return std::ranges::find_first_of(words_, words) != words_.end(); }

bool JointName::Contains(Words parts) const {
  return std::ranges::any_of(parts, [this](std::string_view part) { return letters_.find(part) != std::string::npos; });
}

bool JointName::is_control() const {
  return HasWord({"ik", "fk", "ctrl", "ctl", "control", "pole", "target", "effector", "tweak", "parent", "mch", "org",
                  "vis", "unscaled"});
}

std::string WithSidesSwapped(std::string_view name) {
  std::string swapped;
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  size_t copied = 0;
  size_t word_start = 0;
  for (const std::string& word : SplitIntoWords(name)) {
    word_start = lower.find(word, word_start);
    if (const std::optional<SideMark> mark = FindSideMark(word)) {
      const std::string_view old = name.substr(word_start + mark->start, mark->length);
      std::string other(kSideWords[1 - mark->side].substr(0, old.size() == 1 ? 1 : std::string::npos));
      if (absl::ascii_isupper(old.back())) absl::AsciiStrToUpper(&other);
      if (absl::ascii_isupper(old.front())) other.front() = absl::ascii_toupper(other.front());
      swapped.append(name.substr(copied, word_start + mark->start - copied)).append(other);
      copied = word_start + mark->start + old.size();
    }
    word_start += word.size();
  }
  return swapped.append(name.substr(copied));
}

}  // namespace posecast
