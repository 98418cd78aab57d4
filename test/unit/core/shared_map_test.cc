#include "estimator_core/snapshot/shared_map.h"

#include <map>

#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

using Map = SharedMap<int64_t, int64_t>;
using PlainMap = std::map<int64_t, int64_t>;

bool Equal(const Map& map, const PlainMap& model, int64_t keys) {
  int64_t sum = 0;
  map.ForEach([&](int64_t value) { sum += value; });
  for (int64_t key = 0; key <= keys; ++key) {
    const int64_t* value = map.Find(key);
    if (model.contains(key) != (value != nullptr)) return false;
    if (value == nullptr) continue;
    if (*value != model.at(key)) return false;
    sum -= *value;
  }
  return sum == 0 && map.size() == model.size();
}

// Runs of keys, so that nodes of the trie split and join.
PROPERTY(SharedMap, EveryCopyStaysEqualToItsMoment) {
  const int64_t keys = OneOf({10, 100, 700});
  Map map;
  PlainMap model;
  std::vector<std::pair<Map, PlainMap>> moments;
  for (uint64_t round = 0; round < 6; ++round) {
    const bool adds = round == 0 || Maybe();
    const int64_t value = Between(1, 1000);
    for (int64_t key = Between(0, keys / 2), last = Between(key, keys); key <= last; ++key) {
      if (adds) {
        map.Edit(Epoch{round}, key) += value;
        model[key] += value;
      } else {
        map.Erase(Epoch{round}, key);
        model.erase(key);
      }
    }
    moments.emplace_back(map, model);
  }
  for (const auto& [then, wanted] : moments) RC_ASSERT(Equal(then, wanted, keys));
}

TEST(SharedMap, AChangeCopiesAFewEntriesHoweverManyThereAre) {
  constexpr int64_t kKeys = 50'000;
  Map map;
  for (int64_t key = 0; key < kKeys; ++key) map.Edit(Epoch{0}, key) = key;
  const Map before = map;
  map.Edit(Epoch{1}, 7) = -1;
  int copied = 0;
  for (int64_t key = 0; key < kKeys; ++key) copied += map.Find(key) != before.Find(key) ? 1 : 0;
  EXPECT_GE(copied, 1);
  EXPECT_LE(copied, 48);
  EXPECT_EQ(*before.Find(7), 7);
}

}  // namespace
}  // namespace plimsoll::test
