// The JSON that the bindings take for commands and queries, and give for the queries' responses.

#include <absl/strings/str_cat.h>
#include <google/protobuf/text_format.h>

#include "posecast/diagnostics/utf8.h"
#include "posecast/json/message_reader.h"
#include "posecast/json/message_writer.h"
#include "posecast/v1/control.pb.h"
#include "posecast/wire/command.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Returns the command in Protobuf's text format on one line, or else the error.
std::string CommandOf(const std::string& json) {
  v1::Command command;
  if (const absl::Status status = ReadApiJson(json, "command", command); !status.ok())
    return std::string(status.message());
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  printer.PrintToString(command, &text);
  return text.substr(0, text.size() - 1);
}

TEST(ApiJson, VectorsAndRotationsMayBeLists) {
  const std::string wanted = "place { position { x: 1 y: 2 z: 3 } rotation { y: 0.6 w: 0.8 } }";
  EXPECT_EQ(CommandOf(R"({"place": {"position": [1, 2, 3], "rotation": [0, 0.6, 0, 0.8]}})"), wanted);
  EXPECT_EQ(CommandOf(R"({"place": {"position": {"x": 1, "y": 2, "z": 3}, "rotation": {"y": 0.6, "w": 0.8}}})"),
            wanted);
}

TEST(ApiJson, TeleportMayBeAFlagInsideOrBesidePlace) {
  const std::string wanted = "teleport { position { x: 1 } }";
  EXPECT_EQ(CommandOf(R"({"teleport": {"position": [1, 0, 0]}})"), wanted);
  EXPECT_EQ(CommandOf(R"({"place": {"position": [1, 0, 0], "teleport": true}})"), wanted);
  EXPECT_EQ(CommandOf(R"({"teleport": true, "place": {"position": [1, 0, 0]}})"), wanted);
  EXPECT_EQ(CommandOf(R"({"place": {"position": [1, 0, 0], "teleport": false}})"), "place { position { x: 1 } }");
}

TEST(ApiJson, ACommandOfOneValueMayBeWrittenAsItsStruct) {
  EXPECT_EQ(CommandOf(R"({"stop_ragdoll": {"duration": 0.25}})"), "stop_ragdoll: 0.25");
  EXPECT_EQ(CommandOf(R"({"stop_ragdoll": 0.25})"), "stop_ragdoll: 0.25");
  EXPECT_EQ(CommandOf(R"({"stop_ragdoll": {}})"), absl::StrCat("stop_ragdoll: ", StopRagdoll().duration));
  EXPECT_EQ(CommandOf(R"({"unwield": {"name": "sword"}})"), R"(unwield: "sword")");
  EXPECT_EQ(CommandOf(R"({"groups": {"groups": 4294967295}})"), "groups: 4294967295");
}

TEST(ApiJson, AParametersValueMayBePlain) {
  for (const auto& [json, wanted] : std::map<std::string, std::string>{
           {"true", "bool_value: true"},
           {"-3", "int_value: -3"},
           {"2.0", "float_value: 2"},
           {"3000000000", "float_value: 3000000000"},
           {R"("7")", R"(id_value: "7")"},
           {"[0, 1, 0]", "vector_value { y: 1 }"},
           {R"({"target_value": {"space": "world"}})", "target_value { space: SPACE_WORLD }"}}) {
    EXPECT_EQ(CommandOf(R"({"set": {"value": )" + json + "}}"), "set { value { " + wanted + " } }");
  }
}

TEST(ApiJson, TakesProtobufsOwnSpellings) {
  EXPECT_EQ(CommandOf(R"({"startRagdoll": {"movesCharacter": false, "point": null}})"),
            "start_ragdoll { moves_character: false }");
  EXPECT_EQ(CommandOf(R"({"input": "18446744073709551615"})"), "input: 18446744073709551615");
  EXPECT_EQ(CommandOf(R"({"wield": {"filter": {"ignore": 5}}})"), "wield { filter { ignore: 5 } }");
  EXPECT_EQ(CommandOf(R"({"input": 1e3})"), "input: 1000");
  EXPECT_EQ(CommandOf(R"({"set": {"value": {"intValue": -2147483648}}})"), "set { value { int_value: -2147483648 } }");
  for (const std::string spelling : {R"("TRANSPORT_PAUSE")", "2", R"("pause")"})
    EXPECT_EQ(CommandOf(R"({"clip": {"transport": )" + spelling + "}}"), "clip { transport: TRANSPORT_PAUSE }");
}

TEST(ApiJson, ErrorsNameTheCause) {
  for (const auto& [json, wanted] : std::map<std::string, std::string>{
           {R"({"start_ragdol": {}})", "there is no key 'start_ragdol'; did you mean 'start_ragdoll'?"},
           {R"({"place": {"position": [1, 2]}})", "'position' must be a list of 3 numbers, not of 2"},
           {R"({"place": {"rotation": 90}})", "'rotation' must be a list of 4 numbers, not 90"},
           {R"({"stop_ragdoll": {"duraton": 1}})", "there is no key 'duraton'; did you mean 'duration'?"},
           {R"({"unwield": {}})", "'unwield' needs the key 'name'"},
           {R"({"place": {"teleport": 1}})", "'teleport' must be true or false, not 1"},
           {R"({"place": {}, "teleport": "yes"})", "'teleport' must be true or false, not 'yes'"},
           {R"({"place": {}, "teleport": {}})", "'teleport' cannot stand beside 'place'; keep one of them"},
           {R"({"groups": 4294967296})", "'groups' must be a whole number from 0 to 2^32 - 1, not 4294967296"},
           {R"({"input": -1})", "'input' must be a whole number from 0 to 2^64 - 1, not -1"},
           {R"({"rate": "NaN"})", "'rate' must be a finite number, not 'NaN'"},
           {R"({"rate": 1, "bind": "a"})", "'bind' cannot stand beside 'rate'; keep one of them"},
           {R"({"clip": {"transport": "paws"}})", "there is no transport 'paws'; choose from 'pause', 'play', 'stop'"},
           {R"({"rate": 1)", "expected ',' or '}', but the file ends"},
           {"[]", "'command' must be an object, not a list"}}) {
    EXPECT_EQ(CommandOf(json), wanted);
  }
}

TEST(ApiJson, IsWrittenWithListsKeywordsAndNumbers) {
  v1::GetCharacterResponse response;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(
      R"(character { game_id: 18446744073709551615 placement { position { y: 2 } } windows { kind: EVENT_KIND_CUE }
                     curves { key: "lift" value: 0.5 } })",
      &response));
  const std::string json = WriteApiJson(response);
  EXPECT_THAT(json, testing::AllOf(HasSubstr(R"("game_id":18446744073709551615)"), HasSubstr(R"("kind":"cue")"),
                                   HasSubstr(R"("placement":{"position":[0.0,2.0,0.0]})"),
                                   HasSubstr(R"("curves":{"lift":0.5})"), HasSubstr(R"("is_limp":false)"),
                                   Not(HasSubstr("clip"))));
  v1::GetCharacterResponse read_back;
  ASSERT_THAT(ReadApiJson(json, "response", read_back), IsOk());
  EXPECT_EQ(read_back.SerializeAsString(), response.SerializeAsString());
}

TEST(Utf8, LengthIsZeroUnlessTheTextStartsWithAWholeValidCharacter) {
  EXPECT_EQ(Utf8Length("ab"), 1);
  EXPECT_EQ(Utf8Length(std::string_view("\0", 1)), 1);
  EXPECT_EQ(Utf8Length("é"), 2);
  EXPECT_EQ(Utf8Length("🏃!"), 4);
  // These are empty, cut short, a stray continuation, overlong, a surrogate, and past U+10FFFF.
  for (const char* text : {"", "\xe2\x82", "\x80", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"})
    EXPECT_EQ(Utf8Length(text), 0) << testing::PrintToString(text);
}

TEST(Utf8, WhatIsInvalidInUtf16StaysInvalid) {
  using std::string_literals::operator""s;
  EXPECT_EQ(DecodeText("\xff\xfe"s + "a\0\0\xdc"s + "b\0"s), "a\xff"s + "b");
  EXPECT_EQ(DecodeText("\xff\xfe"s + "a\0\0\0b\0"s), "a\0b"s);
}

}  // namespace
}  // namespace posecast::test
