#include "estimator_core/devices/selector.h"
#include "test/fuzz/target.h"

namespace plimsoll::fuzz {
namespace {

internal::Device DeviceWith(const Labels& attributes) {
  return {.attributes = PackedLabels(attributes),
          .traits = std::make_shared<internal::DeviceTraits>(
              internal::DeviceTraits{.attributes = PackedLabels(Labels{{"v", "v1.2.3-rc.1"}}),
                                     .capacity = {{"m", Quantity::FromUnits(1 << 30)}}})};
}

void JudgeDevices(absl::string_view input) {
  using internal::DeviceSelector;
  absl::StatusOr<DeviceSelector> selector = DeviceSelector::Compile(input);
  if (!selector.ok()) {
    Require(absl::IsInvalidArgument(selector.status()) || absl::IsUnimplemented(selector.status()),
            "an expression is refused or left out");
    return;
  }
  selector->Judge("d", DeviceWith({{"i", "i1"}, {"s", "sA100"}, {"b", "btrue"}, {"o", "?"}}));
  const internal::Device other = DeviceWith({{"i", "i1"}, {"s", "sé"}, {"e/b", "bfalse"}});
  const DeviceSelector::Verdict fresh = DeviceSelector::Compile(input)->Judge("d", other);
  for (int again = 0; again < 2; ++again) {
    const DeviceSelector::Verdict& verdict = selector->Judge("d", other);
    Require(verdict.type == fresh.type && verdict.message == fresh.message,
            "a remembered verdict is the same as a fresh one");
  }
}

std::vector<std::string> SelectorSeeds() {
  return {"device.driver == 'd' && device.attributes['d'].s.lowerAscii().matches('^a[0-9]+$')",
          "cel.bind(a, device.attributes.d, has(a.b) ? a.b : a.?i.orValue(0) in [1, -2] || a.o)",
          "device.capacity.d.m.add(1).sub(quantity('1.5e-2')).compareTo(quantity('1Gi')) >= 0",
          "device.attributes.d.v.isLessThan(semver('v01.3', true)) && isSemver('1.0.0-a+b')",
          "device.attributes.all(d, a, a.exists_one(k, type(a[k]) != int)) || dyn(device) == {}",
          "[1, 2].map(x, x > 0, x * 3 % 2).filter(x, x / 1 < 2u).sum() == [?[4][?0]].max()",
          "{'a': 1}.transformMapEntry(k, v, {v: k}).transformList(k, v, v).join('-').size() > 0",
          R"('é a'.replace('', r'\', 2).split(' ')[0].substring(1).trim().indexOf("\x61", 1) < 0)",
          "sets.equivalent('a1'.findAll('[a-z]*', 3), [string(b'\\141'), '''b'''.charAt(0)])",
          "optional.of(.5e1).optMap(x, uint(x) + 0xFu).or(optional.none()).value() > double('1')"};
}

}  // namespace

Target Selectors() { return {&JudgeDevices, &SelectorSeeds}; }

}  // namespace plimsoll::fuzz
