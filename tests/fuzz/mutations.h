// Mutations that keep an input well formed, so that it gets past its parser's first checks.
#pragma once

#include <span>

#include "fuzz/target.h"

namespace google::protobuf {
class Message;
}

namespace posecast::fuzz {

// Returns a random number that is small, or at an edge of what some type or limit allows.
double AwkwardNumber(RandomSource& random);

// Replaces a number, a word or a line, or scrambles some bytes. Words and lines come from `other`.
void MutateText(std::string& text, const std::string& other, RandomSource& random);
// Replaces, adds or removes a value in the JSON. Falls back to MutateText if either text does not parse.
void MutateJson(std::string& text, const std::string& other, RandomSource& random);

// A prototype of the message for each kind of test::Part.
using PartTypes = std::span<const google::protobuf::Message* const>;
// Adds, removes or changes one message in a file of test::Parts, whose kinds are indices into `types`.
void MutateParts(PartTypes types, std::string& file, const std::string& other, RandomSource& random);

}  // namespace posecast::fuzz
