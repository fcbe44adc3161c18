// How errors and warnings about users' files are collected.
#include <gmock/gmock.h>

#include "posecast/diagnostics/diagnostics.h"

namespace posecast {
namespace {

TEST(Diagnostics, AFailureSaysWhyAfterAnyNumberOfWarnings) {
  Diagnostics diagnostics;
  for (int line = 1; line <= 300; ++line) diagnostics.Warning(Source("a.json", line, 1), "odd");
  diagnostics.Error(Source("a.json", 400, 2), [] { return std::string("wrong"); });

  EXPECT_EQ(diagnostics.findings().size(), diagnostics.lines().size());
  EXPECT_THAT(diagnostics.findings(), testing::Contains(testing::Field(&Diagnostics::Finding::message, "wrong")));
  EXPECT_THAT(diagnostics.lines().back(), testing::HasSubstr("a.json:400:2: error: wrong"));
}

TEST(Diagnostics, MakesNoMessageThatWillNotBeShown) {
  Diagnostics diagnostics;
  size_t made = 0;
  for (int line = 1; line <= 1000; ++line)
    diagnostics.Error(Source("a.json", line, 1), [&] { return std::to_string(++made); });

  EXPECT_EQ(diagnostics.error_count(), 1000);
  EXPECT_EQ(made, diagnostics.lines().size());
  EXPECT_EQ(diagnostics.lines().back(), "and more: mend these first");
}

}  // namespace
}  // namespace posecast
