// Guesses what a clip shows from its name.
#pragma once

#include <initializer_list>
#include <string_view>

namespace posecast {

// Whether the name is one that exporters give when the artist gave none, such as "Take 001" or "mixamo.com".
bool IsDefaultTakeName(std::string_view take);

// Whether a word of the name is one of `stems`, or a form of one such as "Walking", "runcycle" or "walkforward".
bool NameHasWord(std::string_view clip, std::initializer_list<std::string_view> stems);

// Whether the name tells of going on foot, in any direction.
bool NameMeansLocomotion(std::string_view clip);

// Whether the name tells of a direction other than straight ahead.
bool NameMeansOtherDirection(std::string_view clip);

// Whether the name tells of something that is done lying down, such as swimming or dying.
bool NameMeansLyingDown(std::string_view clip);

}  // namespace posecast
