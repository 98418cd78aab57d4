#include "estimator_core/devices/selector.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "test/harness/property.h"

namespace plimsoll::internal {
namespace {

using VerdictType = DeviceSelector::Verdict::Type;
using enum DeviceSelector::Verdict::Type;

// `$a` and `$c` stand for the attributes and capacities of the domain gpu.example.com.
absl::StatusOr<DeviceSelector> SelectorOf(absl::string_view text) {
  return DeviceSelector::Compile(
      absl::StrReplaceAll(text, {{"$a", "device.attributes['gpu.example.com']"},
                                 {"$c", "device.capacity['gpu.example.com']"}}));
}

Device GpuWith(const Labels& own, const Labels& shared = {}, absl::string_view memory = "80Gi",
               bool is_shared = false) {
  return {.name = "gpu-0",
          .attributes = PackedLabels(own),
          .traits = std::make_shared<DeviceTraits>(
              DeviceTraits{.attributes = PackedLabels(shared),
                           .capacity = {{"memory", *Quantity::Parse(memory)}},
                           .allows_multiple_allocations = is_shared})};
}

void ExpectVerdicts(std::initializer_list<std::pair<absl::string_view, VerdictType>> cases) {
  const Device gpu = GpuWith({{"index", "i3"}, {"pci.example.com/root", "s0000:00"}},
                             {{"product", "sNVIDIA A100"},
                              {"mig", "bfalse"},
                              {"driverVersion", "v550.54.15"},
                              {"links", "?"}});
  for (const auto& [text, want] : cases) {
    SCOPED_TRACE(text);
    absl::StatusOr<DeviceSelector> selector = SelectorOf(text);
    ASSERT_TRUE(selector.ok()) << selector.status();
    const DeviceSelector::Verdict& verdict = selector->Judge("gpu.example.com", gpu);
    EXPECT_EQ(verdict.type, want) << verdict.message;
    EXPECT_EQ(verdict.message.empty(), want == kMatch || want == kNoMatch);
  }
}

TEST(DeviceSelectorTest, ReadsTheDevice) {
  ExpectVerdicts({
      {"device.driver == 'gpu.example.com'", kMatch},
      {"device.allowMultipleAllocations", kNoMatch},
      {"$a.index == 3 && $a['product'].lowerAscii().matches('a100')", kMatch},
      {"$a.mig", kNoMatch},
      {"$a.index", kError},
      {"$a.missing == 1", kError},
      {"has($a.missing) || 'missing' in $a || $a.?missing.orValue(false)", kNoMatch},
      {"has($a.index) && 'product' in $a && has($c.memory) && !has($a.memory)", kMatch},
      {"device.attributes['pci.example.com'].root == '0000:00'", kMatch},
      {"has($a.root) || 'pci.example.com/root' in $a", kNoMatch},
      {"size($a) == 5 && size(device.attributes) == 2 && $c.map(k, k) == ['memory']", kMatch},
      {"device.attributes['other.example.com'] == {}", kMatch},
      {"'other.example.com' in device.attributes", kNoMatch},
      {"'pci.example.com' in device.attributes && has(device.attributes.other)", kMatch},
      {"$a.links == 1", kNotModelled},
      {"$a.?links.hasValue()", kNotModelled},
      {"$a == $a", kNotModelled},
      {"has($a.links)", kMatch},
      {"$a.links == 1 && $a.mig", kNoMatch},
  });
}

TEST(DeviceSelectorTest, ComparesQuantities) {
  ExpectVerdicts({
      {"$c.memory == quantity('81920Mi')", kMatch},
      {"$c.memory.compareTo(quantity('80G')) == 1", kMatch},
      {"$c.memory.isLessThan(quantity('80Gi'))", kNoMatch},
      {"$c.memory.add(1).sub(quantity('0.5')).isGreaterThan($c.memory)", kMatch},
      {"$c.memory.asInteger() == 80 * 1024 * 1024 * 1024", kMatch},
      {"sign(quantity('-1m')) == -1 && quantity('250m').asApproximateFloat() == 0.25", kMatch},
      {"quantity('1500m').isInteger()", kNoMatch},
      {"quantity('1500m').asInteger() == 1", kError},
      {"quantity('2000m').isInteger()", kNotModelled},
      {"isQuantity('1n') && !isQuantity('1GB') && !isQuantity('')", kMatch},
      {"quantity('1GB') == quantity('1G')", kError},
      {"quantity('1000u') == quantity('1m') && quantity('0.0625Ki') == quantity('64')", kMatch},
      {"quantity('999u') == quantity('1m')", kNotModelled},
      {"quantity('0.0001') == quantity('1m')", kNotModelled},
      {"quantity('1e30') == quantity('1e31')", kNotModelled},
  });
}

TEST(DeviceSelectorTest, ComparesVersions) {
  ExpectVerdicts({
      {"$a.driverVersion.isGreaterThan(semver('550.9.0'))", kMatch},
      {"cel.bind(v, $a.driverVersion, [v.major(), v.minor(), v.patch()] == [550, 54, 15])", kMatch},
      {"$a.driverVersion == semver('550.54.15+build.7')", kMatch},
      {"$a.driverVersion == '550.54.15'", kError},
      {"$a.driverVersion != '550.54.15'", kMatch},
      {"'550.54.15' == $a.driverVersion", kNoMatch},
      {"$a.driverVersion < $a.driverVersion", kError},
      {"$a.driverVersion.isLessThan(quantity('1'))", kError},
      {"cel.bind(s, ['-2', '-10', '-a', '-a.1', '-b', ''].map(p, semver('1.0.0' + p)),"
       " s.all(i, v, i == 0 || s[i - 1].compareTo(v) == -1))",
       kMatch},
      {"['1.2', 'v1.2.3', '01.2.3', '1.2.3-', '1.2.3-01', '1.2.3+'].exists(t, isSemver(t))",
       kNoMatch},
      {"semver('v01.2', true) == semver('1.2.0') && !isSemver('1.2-rc', true)", kMatch},
      {"semver('1.2').major() == 1", kError},
  });
}

TEST(DeviceSelectorTest, RefusesWhatTheApiServerWould) {
  for (const char* text : {"device.name == 'gpu-0'", "device.driver", "$c.memory < quantity('1')",
                           "$c.memory == '80Gi'", "$c.memory.isLessThan(1)", "$a.?mig",
                           "device['driver'] == ''", "device.driver == 1"})
    EXPECT_EQ(SelectorOf(text).status().code(), absl::StatusCode::kInvalidArgument) << text;
  EXPECT_EQ(SelectorOf("isCIDR($a.subnet)").status(), absl::UnimplementedError("isCIDR()"));
}

TEST(DeviceSelectorTest, SharesAVerdictAmongDevicesThatAgreeOnWhatWasRead) {
  DeviceSelector selector = *SelectorOf("has($a.uuid) && ($a.mig || $a.uuid == 'b')");
  const auto verdict = [&](const char* mig, const char* uuid) {
    const Device gpu = GpuWith({{"mig", mig}, {"uuid", uuid}});
    return &selector.Judge("gpu.example.com", gpu);
  };
  EXPECT_EQ(verdict("bfalse", "sa")->type, kNoMatch);
  EXPECT_EQ(verdict("bfalse", "sb")->type, kMatch);
  const DeviceSelector::Verdict* evaluated = verdict("btrue", "sc");
  const DeviceSelector::Verdict* remembered = verdict("btrue", "sd");
  EXPECT_NE(remembered, evaluated);
  EXPECT_EQ(verdict("btrue", "se"), remembered);
}

std::string AnySelector(int depth) {
  if (depth > 0) {
    const std::string left = AnySelector(depth - 1);
    const char* symbol = test::OneOf({" && ", " || ", " == "});
    return absl::StrCat("(", left, ")", symbol, "(", AnySelector(depth - 1), ")");
  }
  return test::OneOf({"$a.x", "$a.y == 1", "has($a.x)", "$a[$a.y] == true", "size($a) == 2",
                      "$a.exists(k, v, v == 'x')", "size(device.attributes) == 1",
                      "'gpu.example.com' in device.capacity", "device.allowMultipleAllocations",
                      "device.driver.startsWith('gpu')", "$c.memory == quantity('1')",
                      "device.attributes[device.driver].?x.orValue(false)"});
}

PROPERTY(DeviceSelectorTest, RememberedVerdictsAgreeWithFreshOnes) {
  const std::string text = AnySelector(static_cast<int>(test::Between(0, 2)));
  DeviceSelector selector = *SelectorOf(text);
  for (int i = 0; i < 8; ++i) {
    const std::string driver = test::OneOf({"gpu.example.com", "nic.example.com"});
    Labels own;
    Labels shared;
    for (const char* name : {"x", "y", "gpu.example.com/x"}) {
      if (test::Maybe() && NameWithin(driver, name) == name)
        (test::Maybe() ? own : shared)[name] = test::OneOf({"btrue", "bfalse", "i1", "sx", "?"});
    }
    const char* memory = test::OneOf({"1", "2"});
    const Device device = GpuWith(own, shared, memory, test::Maybe());
    const DeviceSelector::Verdict fresh = SelectorOf(text)->Judge(driver, device);
    for (int again = 0; again < 2; ++again) {
      const DeviceSelector::Verdict& verdict = selector.Judge(driver, device);
      RC_ASSERT(verdict.type == fresh.type);
      RC_ASSERT(verdict.message == fresh.message);
    }
  }
}

}  // namespace
}  // namespace plimsoll::internal
