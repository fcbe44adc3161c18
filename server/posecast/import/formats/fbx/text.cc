// A record is `Name: value, value { children }`, and an array `*COUNT { a: 1,2,3 }`. A comment starts with a semicolon.

#include <charconv>
#include <cmath>

#include <absl/strings/ascii.h>

#include "posecast/base/status_macros.h"
#include "posecast/import/formats/fbx/container.h"
#include "posecast/import/formats/reading.h"

namespace posecast::fbx {
namespace {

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
  // The next character that is no gap or comment, or 0 at the end.
  char Peek() {
    while (at_ < text_.size() && (absl::ascii_isspace(text_[at_]) || text_[at_] == ';'))
      at_ = text_[at_] == ';' ? std::min(text_.find_first_of("\r\n", at_), text_.size()) : at_ + 1;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool Skip(char wanted) {
    const bool is_there = Peek() == wanted;
    at_ += is_there ? 1 : 0;
    return is_there;
  }

  std::string_view Until(std::string_view ends) {
    const std::string_view taken = text_.substr(at_, text_.find_first_of(ends, at_) - at_);
    at_ += taken.size();
    return taken;
  }

  std::string_view Word() {
    Peek();
    return Until(" \t\r\n,:;{}\"");
  }

  absl::Status Expected(std::string_view what) const {
    if (at_ >= text_.size()) return Invalid("the file is cut short");
    return Invalid("line {} should have {}", 1 + std::ranges::count(text_.substr(0, at_), '\n'), what);
  }

  // A record without values is followed straight by the next one's name.
  bool IsAtValue() {
    const size_t start = at_;
    const bool is_value = Peek() == '"' || (!Word().empty() && Peek() != ':');
    at_ = start;
    return is_value;
  }

  absl::Status ReadRecord(Record& record, int depth) {
    if (depth > kDeepestRecord) return Invalid("its records are nested more than {} deep", kDeepestRecord);
    record.name = Word();
    if (record.name.empty() || !Skip(':')) return Expected("a name and a colon");
    Skip(',');  // Embedded files start so.
    for (bool has_more = IsAtValue(); has_more; has_more = Skip(',') && IsAtValue()) {
      POSECAST_ASSIGN(record.values.emplace_back(), ReadValue());
      if (++parts_ > kMaxRecords) break;
    }
    if (++parts_ > kMaxRecords) return Invalid("it is over the limit of {} records and values", kMaxRecords);
    if (!Skip('{')) return absl::OkStatus();
    while (!Skip('}')) POSECAST_TRY(ReadRecord(record.children.emplace_back(), depth + 1));
    return absl::OkStatus();
  }

  absl::StatusOr<Value> ReadValue() {
    if (Skip('"')) {
      const std::string_view text = Until("\"");
      if (!Skip('"')) return Expected("a closing quote");
      return Value(text);
    }
    const bool is_array = Skip('*');
    const std::string_view word = Word();
    int64_t integer = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), integer);
    const bool is_integer = end == word.end() && error == std::errc();
    if (!is_array) {
      if (is_integer) return Value(integer);
      // Such as the Y of `Shading: Y`, and not such as 1.#QNAN.
      return word.size() == 1 ? Value(word) : Value(ParseNumber(word).value_or(NAN));
    }
    if (!is_integer || integer < 0 || !Skip('{') || (Peek() != '}' && (Word() != "a" || !Skip(':'))))
      return Expected("an array such as *2 { a: 1,2 }");
    const size_t start = at_;
    while (Peek() != '}' && Peek() != '\0') Until("};");
    const Array array{.count = static_cast<size_t>(integer), .bytes = text_.substr(start, at_ - start)};
    if (!Skip('}')) return Expected("the end of an array");
    return Value(array);
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t parts_ = 0;
};

}  // namespace

absl::StatusOr<Container> ParseText(std::string_view text) { return TextParser(text).Parse(); }

}  // namespace posecast::fbx
