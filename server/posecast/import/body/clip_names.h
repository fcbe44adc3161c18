// Guesses what a clip shows from its name.
#pragma once

#include <initializer_list>
#include <string_view>

namespace posecast {

// Whether the name is one that exporters give when the artist gave none, such as "Take 001" or "mixamo.com".
bool IsDefaultTakeName(std::string_view take);

// Whether the name `clip` contains one of `stems` as a word, or a form such as "Walking", "runcycle" or "walkforward".
bool NameHasWord(std::string_view clip, std::initializer_list<std::string_view> stems);

// Whether the name suggests walking, running or the like, in any direction.
bool NameMeansLocomotion(std::string_view clip);

// Whether the name suggests a direction other than straight ahead.
bool NameMeansOtherDirection(std::string_view clip);

// Whether the name suggests something that is done lying down, such as swimming or dying.
bool NameMeansLyingDown(std::string_view clip);

}  // namespace posecast
