// Which tokens an ejection bars.
#include "posecast/stream/viewers/ejections.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

TEST(Ejection, BarsEarlierTokensAndNotOneMintedInTheSameSecondAfterIt) {
  Ejections ejections;
  ASSERT_TRUE(ejections.Admit("ann", {.id = 1, .issued_at = 100, .shown_at = 100.2}));
  ejections.Eject("ann", 100.5);
  EXPECT_FALSE(ejections.Admit("ann", {1, 100, 100.6}));
  EXPECT_FALSE(ejections.Admit("ann", {2, 99, 100.6}));
  EXPECT_FALSE(ejections.Admit("ann", {3, 100.4, 100.6}));
  EXPECT_FALSE(ejections.Admit("ann", {4, 0, 100.6}));
  EXPECT_TRUE(ejections.Admit("ann", {5, 100, 100.6}));
  EXPECT_TRUE(ejections.Admit("ann", {6, 100.55, 100.6}));
  EXPECT_TRUE(ejections.Admit("bob", {1, 99, 100.6}));
}

TEST(Ejection, GoesByTheMintersClockOnceThatIsKnownToBeAhead) {
  Ejections ejections;
  ASSERT_TRUE(ejections.Admit("ann", {1, 104, 100}));
  Ejections restarted;
  restarted.Add("ann", ejections.Eject("ann", 102.5));
  for (Ejections* each : {&ejections, &restarted}) {
    EXPECT_FALSE(each->Admit("ann", {1, 104, 110}));
    EXPECT_FALSE(each->Admit("ann", {2, 105, 110}));
    EXPECT_TRUE(each->Admit("ann", {3, 107, 110}));
  }
  EXPECT_TRUE(ejections.Admit("ann", {4, 107, 103}));
}

TEST(Ejection, BarsATokenFromAClockAheadThatWasNeverShownBefore) {
  Ejections ejections;
  ejections.Eject("ann", 100.5);
  EXPECT_FALSE(ejections.Admit("ann", {1, 104, 100.6}));
  EXPECT_FALSE(ejections.Admit("ann", {1, 104, 110}));
  EXPECT_TRUE(ejections.Admit("ann", {2, 110, 106}));
}

}  // namespace
}  // namespace posecast::test
