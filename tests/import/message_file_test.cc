#include <absl/strings/str_join.h>

#include "posecast/import/message_file.h"
#include "posecast/v1/graph.pb.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// The message as text, or else the errors.
std::string ReadAsGraph(const std::string& bytes) {
  v1::Graph graph;
  Diagnostics diagnostics;
  if (ReadMessage(bytes, "g.json", graph, diagnostics)) return graph.Utf8DebugString();
  return absl::StrJoin(diagnostics.lines(), "\n");
}

std::string AsUtf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(MessageFile, AsPeopleSaveItIsTheSameAsAClean) {
  const std::string clean = ReadAsGraph(
      R"({"parameters": {"speed": {"type": "float", "max": 5}}, "pose": {"clip": {"name": "Walk", "loop": false}}})");
  ASSERT_THAT(clean, HasSubstr("max: 5"));
  EXPECT_EQ(ReadAsGraph("\xef\xbb\xbf// A comment.\r\n{ \"$schema\": \"x\", \"version\": 1, /* another */\r\n"
                        R"("parameters": {"speed": {"type": "Float", "max": "5.0",},},
                           "pose": {"clip": {"name": "Walk", "loop": False}},})"),
            clean);
}

TEST(MessageFile, MayBeUtf16WithOrWithoutAMark) {
  const std::string clean = ReadAsGraph(R"({"pose": "Gehé 🏃"})");
  ASSERT_THAT(clean, HasSubstr("Gehé 🏃"));
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(ReadAsGraph(AsUtf16(u"\ufeff{\"pose\": \"Gehé 🏃\"}", big_endian)), clean);
    EXPECT_EQ(ReadAsGraph(AsUtf16(u"{\"pose\": \"Gehé 🏃\"}", big_endian)), clean);
  }
  EXPECT_EQ(ReadAsGraph(R"({"pose": "Geh\u00e9 \ud83c\udfc3"})"), clean);
}

TEST(MessageFile, ReportsEveryErrorAtItsLineAndColumn) {
  EXPECT_EQ(ReadAsGraph("{\n"
                        "  \"rig\": \"é\", \"psoe\": {},\n"
                        "  \"parameters\": { \"a\": { \"type\": \"flaot\", \"min\": \"NaN\" } }\n"
                        "}"),
            "g.json:2:15: error: there is no key 'psoe'; did you mean 'pose'?\n"
            "g.json:3:34: error: there is no type 'flaot'; did you mean 'float'?\n"
            "g.json:3:50: error: 'min' must be a finite number, not 'NaN'");
}

TEST(MessageFile, RefusesWhatWouldOtherwiseBeLostSilently) {
  EXPECT_THAT(ReadAsGraph("{\"rig\": \"a\",\n\"rig\": \"b\"}"), HasSubstr("g.json:2:1: error: 'rig' is repeated"));
  EXPECT_THAT(ReadAsGraph(R"({"pose": {"rest": {}, "clip": {}}})"), HasSubstr("'clip' cannot stand beside 'rest'"));
  EXPECT_THAT(ReadAsGraph(R"({"version": 2, "novelty": 1})"), HasSubstr("of version 2"));
  EXPECT_THAT(ReadAsGraph(R"({} {})"), HasSubstr("g.json:1:4: error"));
}

TEST(MessageFile, RefusesBrokenTextByName) {
  EXPECT_THAT(ReadAsGraph(R"({"rig": "a)"), HasSubstr("no closing quote"));
  EXPECT_THAT(ReadAsGraph("{\"rig\": \"caf\xe9\"}"), HasSubstr("not valid UTF-8"));
  EXPECT_THAT(ReadAsGraph(std::string(100'000, '[')), HasSubstr("nested more than"));
}

TEST(MessageFile, KeepsControlCharactersOutOfItsMessages) {
  EXPECT_THAT(ReadAsGraph(R"({"a\nb\u001b": 1})"), HasSubstr(R"('a\x0ab\x1b')"));
}

}  // namespace
}  // namespace posecast::test
