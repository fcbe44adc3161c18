// Parses text FBX into a tree of records.
//
// A record is written `Name: value, value { children }`, and an array `*COUNT { a: 1,2,3 }`. A comment starts with a
// semicolon.

#include <charconv>
#include <cmath>

#include <absl/strings/ascii.h>

#include "posecast/base/status_macros.h"
#include "posecast/import/formats/fbx/container.h"
#include "posecast/import/text.h"

namespace posecast::fbx {
namespace {

// Reads the records of one file, by recursive descent.
class TextParser {
 public:
  explicit TextParser(std::string_view text) : text_(text) {}

  absl::StatusOr<Container> Parse() {
    Container container{.is_text = true};
    while (Peek() != '\0') {
      const absl::Status status = ReadRecord(container.root.children.emplace_back(), 0);
      if (container.version == 0 && container.root.children.front().name != "FBXHeaderExtension") break;
      POSECAST_TRY(status);
      const int64_t version = container.root["FBXHeaderExtension"]["FBXVersion"].Integer();
      POSECAST_TRY(CheckVersion(version));
      container.version = static_cast<int>(version);
    }
    if (container.version != 0) return container;
    return Invalid("this is not FBX, or is older than version 6; export it as FBX 2011 or later");
  }

 private:
  // Skips white space and comments. Returns the next character without consuming it, or 0 at the end.
  char Peek() {
    while (position_ < text_.size() && (absl::ascii_isspace(text_[position_]) || text_[position_] == ';'))
      position_ =
          text_[position_] == ';' ? std::min(text_.find_first_of("\r\n", position_), text_.size()) : position_ + 1;
    return position_ < text_.size() ? text_[position_] : '\0';
  }

  // Consumes the next character if it is `wanted`, and returns whether it was.
  bool Skip(char wanted) {
    const bool is_there = Peek() == wanted;
    position_ += is_there ? 1 : 0;
    return is_there;
  }

  // Consumes and returns the text before the first of the characters `ends`.
  std::string_view TakeUntil(std::string_view ends) {
    const std::string_view taken = text_.substr(position_, text_.find_first_of(ends, position_) - position_);
    position_ += taken.size();
    return taken;
  }

  std::string_view NextWord() {
    Peek();
    return TakeUntil(" \t\r\n,:;{}\"");
  }

  // Returns a syntax error, which says that the current line should have `what`.
  absl::Status Expected(std::string_view what) const {
    if (position_ >= text_.size()) return Invalid("the file is cut short");
    return Invalid("line {} should have {}", 1 + std::ranges::count(text_.substr(0, position_), '\n'), what);
  }

  // Whether a value comes next. A record without values is followed at once by the next record's name and colon.
  bool IsAtValue() {
    const size_t start = position_;
    const bool is_value = Peek() == '"' || (!NextWord().empty() && Peek() != ':');
    position_ = start;
    return is_value;
  }

  // Parses one record with all its children. `depth` is the record's nesting level.
  absl::Status ReadRecord(Record& record, int depth) {
    if (depth > kMaxRecordDepth) return Invalid("its records are nested more than {} deep", kMaxRecordDepth);
    record.name = NextWord();
    if (record.name.empty() || !Skip(':')) return Expected("a name and a colon");
    Skip(',');  // The content of an embedded file starts with a comma.
    for (bool has_more = IsAtValue(); has_more; has_more = Skip(',') && IsAtValue()) {
      POSECAST_ASSIGN(record.values.emplace_back(), ReadValue());
      if (++item_count_ > kMaxRecords) break;
    }
    if (++item_count_ > kMaxRecords) return Invalid("it is over the limit of {} records and values", kMaxRecords);
    if (!Skip('{')) return absl::OkStatus();
    while (!Skip('}')) POSECAST_TRY(ReadRecord(record.children.emplace_back(), depth + 1));
    return absl::OkStatus();
  }

  // Parses a string, a number or an array. An array's elements are left as text, to be decoded on demand.
  absl::StatusOr<Value> ReadValue() {
    if (Skip('"')) {
      const std::string_view text = TakeUntil("\"");
      if (!Skip('"')) return Expected("a closing quote");
      return Value(text);
    }
    const bool is_array = Skip('*');
    const std::string_view word = NextWord();
    int64_t integer = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), integer);
    const bool is_integer = end == word.end() && error == std::errc();
    if (!is_array) {
      if (is_integer) return Value(integer);
      // A single letter is text, such as the Y of `Shading: Y`. Any longer word is a number, even one such as 1.#QNAN.
      return word.size() == 1 ? Value(word) : Value(ParseNumber(word).value_or(NAN));
    }
    if (!is_integer || integer < 0 || !Skip('{') || (Peek() != '}' && (NextWord() != "a" || !Skip(':'))))
      return Expected("an array such as *2 { a: 1,2 }");
    const size_t start = position_;
    while (Peek() != '}' && Peek() != '\0') TakeUntil("};");
    const Array array{.count = static_cast<size_t>(integer), .bytes = text_.substr(start, position_ - start)};
    if (!Skip('}')) return Expected("the end of an array");
    return Value(array);
  }

  std::string_view text_;
  size_t position_ = 0;
  size_t item_count_ = 0;  // The records and values read so far.
};

}  // namespace

absl::StatusOr<Container> ParseText(std::string_view text) { return TextParser(text).Parse(); }

}  // namespace posecast::fbx
