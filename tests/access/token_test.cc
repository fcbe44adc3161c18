// Minting and verifying tokens, and the rate limiter.
#include <absl/strings/escaping.h>

#include "harness/temp_folder.h"
#include "posecast/access/keyring.h"
#include "posecast/access/token.h"
#include "posecast/base/files.h"
#include "posecast/base/rate_limiter.h"
#include "support/matchers.h"
#include "support/process.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

constexpr const char* kSecret = "0123456789abcdef0123456789abcdef";
constexpr const char* kAnn = R"({"aud": "posecast", "role": "viewer", "worlds": ["arena"], "sub": "ann", "exp": 200})";

// This fixture signs its tokens with the openssl program, as another service would.
class Tokens : public testing::Test {
 protected:
  std::string Signed(const std::string& claims, const std::string& algorithm = "HS256",
                     const std::string& how = std::string("-hmac ") + kSecret) const {
    const std::string body =
        absl::WebSafeBase64Escape(R"({"alg": ")" + algorithm + R"("})") + '.' + absl::WebSafeBase64Escape(claims);
    folder.Write("body", body);
    Openssl("dgst -sha256 -binary -out signature " + how + " body");
    return body + '.' + absl::WebSafeBase64Escape(ReadWhole(folder.path() / "signature").value());
  }

  void Openssl(const std::string& arguments) const { ASSERT_EQ(Shell("openssl " + arguments, folder.path()), ""); }

  void MakePair(const std::string& algorithm) const {
    Openssl("genpkey -quiet -out private.pem -algorithm " + algorithm);
    Openssl("pkey -in private.pem -pubout -out public.pem");
  }

  TokenKey Key(const std::string& file) const { return TokenKey::Read(folder.path() / file).value(); }

  static absl::StatusOr<Grant> Read(const std::string& token, const TokenKey& key = TokenKey::Parse(kSecret).value(),
                                    double now = 100) {
    return ReadToken(token, std::span(&key, 1), now);
  }

  TempFolder folder;
};

TEST_F(Tokens, AnotherProgramsTokenIsTakenUntilItExpires) {
  const Grant grant = Read(Signed(kAnn)).value();
  EXPECT_EQ(grant.role, Role::kViewer);
  EXPECT_EQ(grant.subject, "ann");
  EXPECT_THAT(grant.worlds, ElementsAre("arena"));
  EXPECT_THAT(Read(Signed(kAnn), TokenKey::Parse(kSecret).value(), 200), Fails(kUnauthenticated, "expired"));
}

TEST_F(Tokens, ClaimsThatAreMissingOrWrongAreRefused) {
  for (const auto& [claims, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"aud": "posecast", "role": "admin", "worlds": ["*"]})", "'exp'"},
           {R"({"aud": "posecast", "role": "admin", "worlds": ["*"], "exp": "200"})", "wrong type"},
           {R"({"aud": "posecast", "role": "admin", "worlds": [], "exp": 200})", "must name its worlds"},
           {R"({"aud": "posecast", "role": "admin", "worlds": ["a*b"], "exp": 200})", "'a*b'"},
           {R"({"aud": "posecast", "role": "root", "worlds": ["*"], "exp": 200})", "its role"},
           {R"({"aud": "posecast", "role": "admin", "worlds": ["*"], "exp": 200, "nbf": 150})", "not valid yet"},
           {R"({"role": "admin", "worlds": ["*"], "exp": 200, "aud": ["chat"]})", "audience"},
           {R"({"aud": "posecast", "role": "viewer", "worlds": ["*"], "exp": 200})", "subject"},
           {R"({"aud": "posecast", "role": "viewer", "worlds": ["*"], "exp": 200, "sub": "a", "view": {"raduis": 5}})",
            "'raduis'"},
           {R"({"aud": "posecast", "role": "viewer", "worlds": ["*"], "exp": 200, "sub": "a", "view": {}})",
            "a view has"},
           {R"({"role": "admin", "worlds": ["*"], "exp": 200})", "audience"},
           {R"({"role": "admin", "worlds": ["*"], "exp": 200, "aud": {"for": "posecast"}})", "audience"},
           {R"({"role": "admin", "worlds": ["*"], "exp": 200, "aud": ["posecast"], "iat": 100000})", "not valid yet"},
           {"[]", "wrong type"}})
    EXPECT_THAT(Read(Signed(claims)), Fails(kUnauthenticated, cause)) << claims;
}

TEST_F(Tokens, NoCharacterOfOneCanBeChanged) {
  const std::string token = Signed(kAnn);
  for (size_t i = 0; i < token.size(); ++i) {
    std::string changed = token;
    changed[i] = token[i] == 'A' ? 'B' : 'A';
    EXPECT_THAT(Read(changed), Fails(kUnauthenticated, "")) << i;
    EXPECT_THAT(Read(token.substr(0, i)), Fails(kUnauthenticated, "")) << i;
  }
}

TEST_F(Tokens, TheKeyDecidesTheAlgorithm) {
  EXPECT_THAT(Read(Signed(kAnn, "none")), Fails(kUnauthenticated, "must name HS256"));
  MakePair("RSA");
  EXPECT_THAT(Read(Signed(kAnn, "RS256", "-sign private.pem"), Key("public.pem")), IsOk());
  EXPECT_THAT(Read(Signed(kAnn, "HS256", R"-(-hmac "$(cat public.pem)")-"), Key("public.pem")),
              Fails(kUnauthenticated, "none of this server's keys"));
}

TEST_F(Tokens, AnEllipticKeysTokensAreGoodAlsoWhenTheirNumbersAreShort) {
  MakePair("EC -pkeyopt ec_paramgen_curve:P-256");
  const TokenKey signer = Key("private.pem");
  const TokenKey checker = Key("public.pem");
  const Grant grant{.role = Role::kAdmin, .worlds = {"*"}, .expires_at = 200};
  // One signature in 128 has a number that starts with a zero byte.
  for (int i = 0; i < 600; ++i) {
    const std::string token = MintToken(grant, signer).value();
    ASSERT_THAT(token.substr(token.rfind('.') + 1), SizeIs(86));
    ASSERT_THAT(Read(token, checker), IsOk());
  }
  EXPECT_THAT(MintToken(grant, checker), Fails(kInvalidArgument, "public key"));
}

TEST_F(Tokens, WeakKeysAreRefused) {
  EXPECT_THAT(TokenKey::Parse("hunter2"), Fails(kInvalidArgument, "at least 32 bytes"));
  EXPECT_THAT(TokenKey::Parse(std::string("ssh-ed25519 ") + kSecret), Fails(kInvalidArgument, "PEM"));
  MakePair("RSA -pkeyopt rsa_keygen_bits:1024");
  EXPECT_THAT(TokenKey::Read(folder.path() / "public.pem"), Fails(kInvalidArgument, "2048"));
}

TEST_F(Tokens, APublicKeyWithoutItsPemLinesIsNoSecret) {
  for (const std::string algorithm : {"RSA", "EC -pkeyopt ec_paramgen_curve:P-256", "ED25519"}) {
    MakePair(algorithm);
    for (const std::string joined : {"", " | tr -d '\\n'"})
      EXPECT_THAT(TokenKey::Parse(Shell("grep -v -e --- public.pem" + joined, folder.path())),
                  Fails(kInvalidArgument, "PEM"))
          << algorithm;
  }
}

TEST_F(Tokens, ASecretIsTheSameHoweverItWasSaved) {
  folder.Write("secret", std::string("\xEF\xBB\xBF") + kSecret + "\r\n");
  EXPECT_THAT(Read(Signed(kAnn), Key("secret")), IsOk());
}

TEST_F(Tokens, AKeyringTakesEitherKeyUntilOneIsReplaced) {
  const std::string other(32, 'x');
  Keyring keys({folder.Write("old", kSecret), folder.Write("new", other)});
  ASSERT_THAT(keys.Reload(), IsOk());
  const std::string older = Signed(kAnn);
  const std::string newer = Signed(kAnn, "HS256", "-hmac " + other);
  EXPECT_THAT(keys.Verify(older, 100), IsOk());
  EXPECT_THAT(keys.Verify(newer, 100), IsOk());
  EXPECT_THAT(keys.Verify(newer, 200), Fails(kUnauthenticated, "expired"));

  folder.Write("old", "");
  EXPECT_THAT(keys.Reload(), Fails(kInvalidArgument, "old: "));
  EXPECT_THAT(keys.Verify(older, 100), IsOk());
  folder.Write("old", other);
  ASSERT_THAT(keys.Reload(), IsOk());
  EXPECT_THAT(keys.Verify(older, 100), Fails(kUnauthenticated, "keys"));
}

TEST(Grants, CoverWholeNamesOrWhatStartsAsAPatternDoes) {
  const Grant grant{.worlds = {"arena", "eu-*"}};
  for (const char* world : {"arena", "eu-", "eu-7"}) EXPECT_TRUE(grant.Covers(world)) << world;
  for (const char* world : {"", "arena2", "Arena", "eu", "us-eu-7"}) EXPECT_FALSE(grant.Covers(world)) << world;
}

TEST(RateLimiters, GiveTwoSecondsWorthAtOnceAndThenTheRate) {
  RateLimiter limiter(4);
  const auto taken_at = [&](double now) {
    int taken = 0;
    while (limiter.TryAcquire(1, now)) ++taken;
    return taken;
  };
  EXPECT_EQ(taken_at(100), 8);
  EXPECT_EQ(taken_at(101), 4);
  EXPECT_EQ(taken_at(1000), 8);
}

}  // namespace
}  // namespace posecast::test
