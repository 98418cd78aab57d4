#include "estimator_core/devices/selector.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/cel/program.h"
#include "estimator_core/devices/cel_device.h"

namespace plimsoll::internal {

// The memo is a decision tree. Evaluation is deterministic, so the answers that it has had so far
// fix its next question, or its verdict.
class DeviceSelector::State {
 public:
  explicit State(cel::Program program) : program_(std::move(program)) {}

  const Verdict& Judge(absl::string_view driver, const Device& device) {
    if (steps_.empty()) return Evaluate(driver, device);
    const Step* step = &steps_.front();
    while (step->question) {
      const auto next = step->next.find(AnswerOf(*step->question, driver, device, buffer_));
      if (next == step->next.end()) return Evaluate(driver, device);
      step = &steps_[next->second];
    }
    return step->verdict;
  }

 private:
  struct Step {
    // Unset for a leaf, which has the verdict.
    std::optional<DeviceQuestion> question;
    // Indexes of steps, by answer.
    absl::flat_hash_map<std::string, size_t> next;
    Verdict verdict;
  };

  // The memo starts afresh beyond this, as it may if the expression reads a serial number.
  static constexpr size_t kMostSteps = 1 << 16;

  static Verdict VerdictOf(const cel::Value& result) {
    using Type = Verdict::Type;
    if (result.is(cel::Kind::kBool)) return {result.as_bool() ? Type::kMatch : Type::kNoMatch};
    if (!result.failed())
      return {Type::kError, absl::StrCat("the result is ", result.type_name(), ", not bool")};
    return {result.is(cel::Kind::kError) ? Type::kError : Type::kNotModelled,
            std::string(result.text())};
  }

  // Walks down the tree as the expression asks, and adds the steps that are missing.
  const Verdict& Evaluate(absl::string_view driver, const Device& device) {
    if (steps_.empty() || steps_.size() > kMostSteps) steps_.assign(1, {});
    size_t at = 0;
    absl::flat_hash_set<DeviceQuestion> asked;
    const auto ask = [&](const DeviceQuestion& question) {
      const absl::string_view answer = AnswerOf(question, driver, device, buffer_);
      if (asked.size() < kMostSteps && asked.insert(question).second) {
        if (!steps_[at].question) steps_[at].question = question;
        at = steps_[at].next.try_emplace(answer, steps_.size()).first->second;
        if (at == steps_.size()) steps_.emplace_back();
      }
      return answer;
    };
    latest_ = VerdictOf(program_.Run({CelDevice(ask)}));
    steps_[at].verdict = latest_;
    // Some questions may be missing from the path.
    if (asked.size() == kMostSteps) steps_.clear();
    return latest_;
  }

  const cel::Program program_;
  // The first is the root.
  std::vector<Step> steps_;
  Verdict latest_;
  std::string buffer_;
};

absl::StatusOr<DeviceSelector> DeviceSelector::Compile(absl::string_view expression) {
  absl::StatusOr<cel::Program> program = cel::Program::Compile(expression, SelectorEnvironment());
  if (!program.ok()) return program.status();
  if (!program->type().MayBe(cel::Kind::kBool)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the result is ", program->type().Spelling(), ", not bool"));
  }
  return DeviceSelector(std::make_unique<State>(*std::move(program)));
}

DeviceSelector::DeviceSelector(std::unique_ptr<State> state) : state_(std::move(state)) {}
DeviceSelector::DeviceSelector(DeviceSelector&&) noexcept = default;
DeviceSelector& DeviceSelector::operator=(DeviceSelector&&) noexcept = default;
DeviceSelector::~DeviceSelector() = default;

const DeviceSelector::Verdict& DeviceSelector::Judge(absl::string_view driver,
                                                     const Device& device) {
  return state_->Judge(driver, device);
}

}  // namespace plimsoll::internal
