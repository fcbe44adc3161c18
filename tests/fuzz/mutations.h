// Changes that keep an input well formed, so that it gets past its parser's first checks.
#pragma once

#include <span>

#include "fuzz/target.h"

namespace google::protobuf {
class Message;
}

namespace posecast::fuzz {

// One at an edge of what some type or limit allows.
double AwkwardNumber(Dice& dice);

// Replaces a number, a word or a line.
void MutateText(std::string& text, const std::string& other, Dice& dice);
void MutateJson(std::string& text, const std::string& other, Dice& dice);

// For a file of test::Parts, whose kinds are places in `types`.
using PartTypes = std::span<const google::protobuf::Message* const>;
void MutateParts(PartTypes types, std::string& file, const std::string& other, Dice& dice);

}  // namespace posecast::fuzz
