#include "posecast/import/body/clip_names.h"

#include <algorithm>
#include <array>
#include <span>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "posecast/base/assert.h"
#include "posecast/import/body/body_parts.h"

namespace posecast {
namespace {

// Whether `word` is `stem`, alone or with endings such as "ing" or "cycle".
bool IsFormOf(std::string_view word, std::string_view stem) {
  POSECAST_ASSERT(!stem.empty());
  if (!word.starts_with(stem)) return false;
  word.remove_prefix(stem.size());
  // "Running" doubles the last letter of its stem.
  if (word.starts_with(stem.back() + std::string("ing"))) word.remove_prefix(1);
  for (const std::string_view ending : {"ing", "forwards", "forward", "fwd", "cycle", "loop"}) {
    if (word.starts_with(ending)) word.remove_prefix(ending.size());
  }
  return word.empty();
}

}  // namespace

bool IsDefaultTakeName(std::string_view take) {
  constexpr auto kDefaults = std::to_array<std::string_view>(
      {"",          "action",  "anim",        "animation", "animstack", "armature",    "armatureaction",
       "baselayer", "cinemad", "cinemadmain", "clip",      "default",   "defaulttake", "layer",
       "mixamocom", "motion",  "root",        "scene",     "take",      "unrealtake",  "untitled"});
  // Blender joins the names of the armature, the action and the layer.
  const std::vector<std::string> parts = absl::StrSplit(std::string(take), '|');
  return std::ranges::all_of(std::span(parts).subspan(parts.size() > 1 ? 1 : 0), [&](std::string part) {
    std::erase_if(part, [](char c) { return absl::ascii_isascii(c) && !absl::ascii_isalpha(c); });
    return std::ranges::find(kDefaults, absl::AsciiStrToLower(part)) != kDefaults.end();
  });
}

bool NameHasWord(std::string_view clip, std::initializer_list<std::string_view> stems) {
  return std::ranges::any_of(SplitIntoWords(clip), [&](const std::string& word) {
    return std::ranges::any_of(stems, [&](std::string_view stem) { return IsFormOf(word, stem); });
  });
}

bool NameMeansLocomotion(std::string_view clip) {
  return NameHasWord(clip, {"walk", "run", "jog", "sprint", "strafe", "strafing", "sneak"}) ||
         (NameHasWord(clip, {"crouch"}) && NameHasWord(clip, {"fwd", "forward"}));
}

bool NameMeansOtherDirection(std::string_view clip) {
  return NameHasWord(clip, {"back", "backward", "backwards", "bwd", "reverse", "left", "right", "side", "sideways",
                            "straf", "strafe", "turn", "fl", "fr", "bl", "br"});
}

bool NameMeansLyingDown(std::string_view clip) {
  constexpr auto kStems = std::to_array<std::string_view>({"crawl", "dead", "death", "die", "div", "dying", "fall",
                                                           "fly", "lay", "lie", "lying", "prone", "sleep", "swim"});
  return std::ranges::any_of(SplitIntoWords(clip), [&](const std::string& word) {
    return std::ranges::any_of(kStems, [&](std::string_view stem) { return word.starts_with(stem); });
  });
}

}  // namespace posecast
