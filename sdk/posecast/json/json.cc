#include "posecast/json/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/diagnostics/utf8.h"

namespace posecast {
namespace {

// A recursive-descent parser. Each Parse function returns false after it has reported an error.
class JsonParser {
 public:
  JsonParser(std::string_view text, const std::string& file, Diagnostics& diagnostics)
      : rest_(text), file_(std::make_shared<const std::string>(file)), diagnostics_(diagnostics) {}

  std::optional<Json> ParseDocument() {
    Json json;
    if (!ParseValue(json, 0) || !SkipSpace()) return std::nullopt;
    if (rest_.empty()) return json;
    Expected("the end of the file");
    return std::nullopt;
  }

 private:
  // Returns the position of the next character.
  Source Here() const { return {file_, line_, column_, {}}; }

  // Reports an error, and returns false.
  bool Fail(const Source& where, std::string_view message) {
    diagnostics_.Error(where, message);
    return false;
  }

  // Reports that `what` was expected at the current position, and returns false.
  bool Expected(std::string_view what) {
    const std::string found =
        rest_.empty() ? "the file ends" : "found " + Quoted(rest_.substr(0, std::max<size_t>(Utf8Length(rest_), 1)));
    return Fail(Here(), fmt::format("expected {}, but {}", what, found));
  }

  // Consumes up to `bytes` bytes and returns them, keeping count of the line and the column.
  std::string_view Take(size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    for (size_t i = 0; i < taken.size(); ++i) {
      if (taken[i] == '\n' || (taken[i] == '\r' && rest_.substr(i + 1, 1) != "\n")) {
        ++line_;
        column_ = 1;
      } else if ((taken[i] & 0xc0) != 0x80) {
        ++column_;
      }
    }
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Consumes the token if it comes next, and returns whether it did.
  bool Accept(std::string_view token) { return rest_.starts_with(token) && !Take(token.size()).empty(); }

  // Skips white space and comments.
  bool SkipSpace() {
    while (true) {
      Take(rest_.find_first_not_of(" \t\r\n"));
      if (rest_.starts_with("//")) {
        Take(rest_.find_first_of("\r\n"));
      } else if (rest_.starts_with("/*")) {
        const size_t end = rest_.find("*/", 2);
        if (end == std::string_view::npos) return Fail(Here(), "this comment is never closed");
        Take(end + 2);
      } else if (!Accept("\xc2\xa0")) {  // Text that is pasted from a web page has no-break spaces.
        return true;
      }
    }
  }

  bool ParseValue(Json& json, int depth) {
    if (!SkipSpace()) return false;
    json.source = Here();
    if (rest_.starts_with('{') || rest_.starts_with('[')) return ParseParts(json, depth + 1);
    if (!rest_.starts_with('"')) return ParseWord(json);
    json.type = Json::Type::kString;
    return ParseString(json.text);
  }

  // Parses a number, true, false or null.
  bool ParseWord(Json& json) {
    const auto end = std::ranges::find_if(
        rest_, [](char c) { return !absl::ascii_isalnum(c) && c != '+' && c != '-' && c != '.' && c != '_'; });
    if (end == rest_.begin()) return Expected("a value");
    const std::string_view word = Take(end - rest_.begin());
    json.text = absl::AsciiStrToLower(std::string(word));
    if (json.text == "true" || json.text == "false") {
      json.type = Json::Type::kBool;
    } else if (!absl::ascii_isalpha(word[0])) {
      json.type = Json::Type::kNumber;  // Json::ToNumber() checks the rest of the word.
    } else if (json.text != "null") {
      return Fail(json.source, fmt::format("{} is not a value; text needs double quotes", Quoted(word)));
    }
    return true;
  }

  // Parses an array or an object.
  bool ParseParts(Json& json, int depth) {
    if (depth > kMaxJsonDepth) return Fail(Here(), fmt::format("this is nested more than {} deep", kMaxJsonDepth));
    const bool is_object = Take(1) == "{";
    const std::string_view close = is_object ? "}" : "]";
    json.type = is_object ? Json::Type::kObject : Json::Type::kArray;

    Source::Parts sources;
    while (true) {
      if (!SkipSpace()) return false;
      if (Accept(close)) break;
      Json part;
      if ((is_object && !ParseKey(part)) || !ParseValue(part, depth) || !SkipSpace()) return false;
      const auto [first, is_new] = sources.emplace(is_object ? part.key : std::to_string(sources.size()), part.source);
      if (is_new) {
        json.parts.push_back(std::move(part));
      } else {
        Fail(part.key_source,
             fmt::format("{} is repeated; it is also on line {}", Quoted(part.key), first->second.line()));
      }
      if (!Accept(",") && !rest_.starts_with(close)) return Expected(fmt::format("',' or '{}'", close));
    }
    json.source = Source(file_, json.source.line(), json.source.column(), std::move(sources));
    return true;
  }

  // Parses an object's key into `member`, and the colon after it.
  bool ParseKey(Json& member) {
    member.key_source = Here();
    if (!rest_.starts_with('"')) return Expected("a key in double quotes");
    return ParseString(member.key) && SkipSpace() && (Accept(":") || Expected("':'"));
  }

  bool ParseString(std::string& text) {
    const Source start = Here();
    Take(1);
    while (!Accept("\"")) {
      if (rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r') return Fail(start, "this text has no closing quote");
      if (rest_[0] == '\\') {
        if (!ParseEscape(text)) return false;
      } else if (const size_t length = Utf8Length(rest_); length > 0) {
        text += Take(length);
      } else {
        return Fail(Here(), "this is not valid UTF-8; save the file as UTF-8 or UTF-16");
      }
    }
    return true;
  }

  // Parses a backslash escape, and appends its character to `text`.
  bool ParseEscape(std::string& text) {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    const Source start = Here();
    if (const size_t index = rest_.size() > 1 ? kLetters.find(rest_[1]) : kLetters.size(); index < kLetters.size()) {
      Take(2);
      text += kMeanings[index];
      return true;
    }
    std::optional<uint32_t> code_point = TakeCodeUnit();
    if (!code_point) return Fail(start, R"(this is not an escape; in a path, write / or \\)");
    // JSON escapes a character above U+FFFF as a surrogate pair: one unit in D800-DBFF, and then one in DC00-DFFF.
    if (*code_point >> 11 == 0x1b) {
      const uint32_t low = TakeCodeUnit().value_or(0);
      if (*code_point >> 10 != 0x36 || low >> 10 != 0x37) return Fail(start, "this is half of a surrogate pair");
      code_point = 0x10000 + ((*code_point & 0x3ff) << 10 | (low & 0x3ff));
    }
    AppendUtf8(*code_point, text);
    return true;
  }

  // Consumes an escape of the form \uXXXX if one comes next, and returns its UTF-16 code unit.
  std::optional<uint32_t> TakeCodeUnit() {
    uint32_t unit = 0;
    if (rest_.size() < 6 || !rest_.starts_with("\\u")) return std::nullopt;
    if (std::from_chars(rest_.data() + 2, rest_.data() + 6, unit, 16).ptr != rest_.data() + 6) return std::nullopt;
    Take(6);
    return unit;
  }

  std::string_view rest_;  // The text that has not been consumed yet.
  std::shared_ptr<const std::string> file_;
  Diagnostics& diagnostics_;
  int line_ = 1;
  int column_ = 1;
};

}  // namespace

std::optional<double> Json::ToNumber() const {
  double number = 0;
  if (!absl::SimpleAtod(text, &number) || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string Json::Describe() const {
  if (type == Type::kArray) return "a list";
  if (type == Type::kObject) return "an object";
  return type == Type::kString ? Quoted(text) : text;
}

std::optional<Json> ParseJson(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  return JsonParser(text, file, diagnostics).ParseDocument();
}

}  // namespace posecast
