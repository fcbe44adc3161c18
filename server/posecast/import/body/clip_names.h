// What the name of a clip says about it.
#pragma once

#include <initializer_list>
#include <string_view>

namespace posecast {

// Whether it is a name that exporters give when the artist gave none, such as "Take 001" or "mixamo.com".
bool SaysNothing(std::string_view take);

// Whether a word of the name is one of `stems`, or a form of one such as "Walking", "runcycle" or "walkforward".
bool NameHasWord(std::string_view clip, std::initializer_list<std::string_view> stems);

// Whether it names a way of going on foot, in any direction.
bool IsLocomotion(std::string_view clip);

// Whether it names a direction other than straight ahead.
bool GoesAside(std::string_view clip);

// Whether it names something that is done lying down, such as swimming or dying.
bool MayLieDown(std::string_view clip);

}  // namespace posecast
