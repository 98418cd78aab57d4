#include "kube/scaling/price_list.h"

#include <gmock/gmock.h>

#include <map>

#include "test/harness/files.h"

namespace plimsoll::test {
namespace {

absl::StatusOr<internal::PriceList> PricesOf(const std::string& text) {
  const TempDir dir;
  return internal::LoadPriceList(dir.Write("prices.csv", text));
}

TEST(PriceLists, AreTheSameHoweverASpreadsheetSavesThem) {
  const std::map<std::string, double> expected = {{"m5.large", 0.096}, {"Standard_D4s_v5", 1.5}};
  for (const char* text : {
           "m5.large,0.096\nStandard_D4s_v5,1.5",
           "m5.large;0.096\nStandard_D4s_v5;1.500",
           "Prices for eu-west-1,\n,\ntype,price\nm5.large,0.096\nStandard_D4s_v5,1.5",
           "\xEF\xBB\xBFInstance type,Price\r\nm5.large,0.096\r\nStandard_D4s_v5,1.50\r\n,\r\n",
           "Typ;Preis\nm5.large;0,096 €\nStandard_D4s_v5;1,50 €\n",
           "sep=;\r\nm5.large;0,096\r\nStandard_D4s_v5;1,5\r\n",
           "m5.large\t$0.096\rStandard_D4s_v5\t$1.50\r",
           "\"m5.large\",\"0,096\"\n\n# reserved\n Standard_D4s_v5 , USD 1.5 ,,\n",
           "price,type\n9.6E-02,m5.large\n1.5,Standard_D4s_v5\n0.096,m5.large\n",
           ("vCPUs,Instance Type,Notes,Hourly cost\n2,m5.large,\"old, "
            "slow\",0.096\n4,Standard_D4s_v5,,1.5\n"),
       }) {
    const auto prices = PricesOf(text);
    ASSERT_TRUE(prices.ok()) << text << prices.status();
    EXPECT_EQ((std::map<std::string, double>(prices->begin(), prices->end())), expected) << text;
  }
}

TEST(PriceLists, NameWhatIsWrongOrInDoubt) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "holds no price"},
           {"type,price\n", "holds no price"},
           {"a,1\nb,-0.1\n", "row 2: \"b\" has a negative price"},
           {"a,1\n\nb,\n", "row 3: \"b\": \"\" is not a price"},
           {"a,O.1\n", "is not a price"},
           {"a,1\nb,nan\n", "is not a price"},
           {"a,0,096\n", "quote a price that has a decimal comma"},
           {"a,\"1,234\"\n", "may have thousands or decimals"},
           {"a;950\nb;1.200\n", "may have thousands or decimals"},
           {"a,20¢\n", "is not a price"},
           {"a,1e300\n", "at most 1e9"},
           {"a 0.5\n", "is not a price"},
           {"a,1\na,2\n", "another price in an earlier row"},
           {"type,Monthly price\na,70\n", "is not a price for an hour"},
           {"type,spot price,list price\na,1,2\n", "cannot tell which columns"},
           {"a,\"1\n", "quotes do not pair up"},
           {"PK\3\4", "save the sheet as CSV"},
       }) {
    EXPECT_THAT(PricesOf(text).status().ToString(),
                testing::AllOf(testing::HasSubstr("prices.csv"), testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace plimsoll::test
