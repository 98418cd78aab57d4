#include "estimator_core/resources/quantity.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/resources/saturating.h"
#include "test/harness/builders.h"
#include "test/harness/matchers.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

TEST(Quantity, ReadsEverySpelling) {
  const absl::int128 max = absl::int128(kMaxAmount) * 1000;
  const struct {
    const char* text;
    absl::int128 millis;
  } cases[] = {
      {"0", 0},
      {"2", 2000},
      {"+2", 2000},
      {"-2", -2000},
      {"007", 7000},
      {"2.", 2000},
      {".5", 500},
      {"250m", 250},
      {"2000u", 2},
      {"3000000n", 3},
      {"1k", 1'000'000},
      {"1.5M", 1'500'000'000},
      {"1Ki", 1'024'000},
      {"0.5Ki", 512'000},
      {"1.1Gi", 1'181'116'006'400},
      {"1e3", 1'000'000},
      {"1E+3", 1'000'000},
      {"12e-2", 120},
      {"1E", absl::int128(1'000'000'000'000'000'000) * 1000},
      {"7Ei", (absl::int128(7) << 60) * 1000},
      // Finer than a thousandth rounds away from zero.
      {"1n", 1},
      {"-1n", -1},
      {"1001u", 2},
      {"1e-2000000000", 1},
      {"0e2000000000", 0},
      {"1.0000000000000000000000000000000000000000000001", 1001},
      {"0.0009765625Ki", 1000},
      {"0.00097656250000000000000000000000000000001Ki", 1001},
      // Saturation.
      {"9223372036854775807", max},
      {"9223372036854775806", max - 1000},
      {"9223372036854775808", max},
      {"8Ei", max},
      {"1e2000000000", max},
      {"-1e30", -max},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(Quantity::Parse(c.text), Gives(Quantity::FromMillis(c.millis))) << c.text;
  }
}

TEST(Quantity, RefusesWhatIsNone) {
  for (const char* text : {"", "Gi", ".", "-", "1K", "1 ", " 1", "1mi", "1e", "1e+", "1e+-2",
                           "1e1.5", "1.2.3", "1,5", "0x10", "1e99999999999", "1Gi1", "--1"}) {
    EXPECT_THAT(Quantity::Parse(text), IsInvalid("is not a quantity")) << text;
  }
}

TEST(Quantity, SuggestsTheUnitThatWasMeant) {
  EXPECT_THAT(Quantity::Parse("2GB"), IsInvalid("did you mean 2G or 2Gi?"));
  EXPECT_THAT(Quantity::Parse("64K"), IsInvalid("did you mean 64k or 64Ki?"));
  EXPECT_THAT(Quantity::Parse("512 MiB"), IsInvalid("did you mean 512Mi?"));
}

TEST(Quantity, SumsSaturate) {
  const Quantity max = Quantity::FromUnits(kMaxAmount);
  EXPECT_EQ(max + max, max);
  EXPECT_EQ(max * kMaxCount, max);
  EXPECT_EQ(ToAmounts(Resources("cpu=8E memory=9Ei")),
            (Amounts{{"cpu", kMaxAmount}, {"memory", kMaxAmount}}));
}

PROPERTY(Quantity, SpellingsOfOneValueAgree) {
  const int64_t kibi = Between(0, int64_t{1} << 40);
  const int64_t units = kibi * 1024;
  for (const std::string& text :
       {absl::StrCat(kibi, "Ki"), absl::StrCat(units), absl::StrCat(units, "000m"),
        absl::StrCat(units, "00e-2"),
        absl::StrCat(units / 1000, ".", absl::Dec(units % 1000, absl::kZeroPad3), "k")}) {
    RC_ASSERT(Quantity::Parse(text).value() == Quantity::FromUnits(units));
  }
}

}  // namespace
}  // namespace plimsoll::test
