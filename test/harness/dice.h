#pragma once

#include <random>
#include <string>
#include <vector>

namespace plimsoll::test {

// Seeded choices. It does without <random>'s distributions, which differ between libraries.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool Chance(int percent) { return Between(1, 100) <= percent; }
  std::string Pick(const std::vector<const char*>& choices) {
    return choices[random_() % choices.size()];
  }

 private:
  std::mt19937 random_;
};

}  // namespace plimsoll::test
