// Text encodings. RapidJSON does the work, and this is the only place that includes it.
#pragma once

#include <string>
#include <string_view>

namespace posecast {

// Returns the text of a file that was saved as UTF-8 or UTF-16, as UTF-8 without a byte order mark. Invalid sequences
// stay invalid in the result, so that a parser can report their position.
std::string DecodeText(std::string bytes);

// Returns the length in bytes of the UTF-8 character that `text` starts with, or 0 if it does not start with a valid
// one.
size_t Utf8Length(std::string_view text);

void AppendUtf8(char32_t code_point, std::string& text);

}  // namespace posecast
