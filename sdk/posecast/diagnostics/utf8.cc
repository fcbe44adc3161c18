#include "posecast/diagnostics/utf8.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>

namespace posecast {
namespace {

// A RapidJSON output stream that appends to a string.
struct StringAppender {
  using Ch = char;
  void Put(char byte) { text += byte; }

  std::string& text;
};

}  // namespace

std::string DecodeText(std::string bytes) {
  rapidjson::MemoryStream source(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(source);
  if (input.GetType() == rapidjson::kUTF8) {
    if (input.HasBOM()) bytes.erase(0, 3);
    return bytes;
  }

  std::string text;
  StringAppender output{text};
  while (input.Peek() != 0 || source.Tell() < bytes.size()) {
    if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(input, output))
      text += '\xff';
  }
  return text;
}

size_t Utf8Length(std::string_view text) {
  rapidjson::MemoryStream source(text.data(), text.size());
  unsigned code_point = 0;
  return rapidjson::UTF8<>::Decode(source, &code_point) ? source.Tell() : 0;
}

void AppendUtf8(char32_t code_point, std::string& text) {
  StringAppender output{text};
  rapidjson::UTF8<>::Encode(output, code_point);
}

}  // namespace posecast
