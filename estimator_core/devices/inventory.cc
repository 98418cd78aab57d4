#include "estimator_core/devices/inventory.h"

namespace plimsoll::internal {
namespace {

DeviceSelector::Verdict VerdictFor(const absl::Status& refusal) {
  using Type = DeviceSelector::Verdict::Type;
  return {absl::IsUnimplemented(refusal) ? Type::kNotModelled : Type::kError,
          std::string(refusal.message())};
}

}  // namespace

std::shared_ptr<DeviceInventory> DeviceInventory::Of(const Snapshot& snapshot, MatchNodes match) {
  DeviceMemo& memo = *snapshot.device_memo;
  std::call_once(memo.once, [&] {
    memo.inventory =
        std::make_shared<DeviceInventory>(DeviceIndex(snapshot, *snapshot.nodes, {}, match));
  });
  return memo.inventory;
}

DeviceCells DeviceInventory::CellsUnder(const Catalog<ResourceClaim>& claims) {
  const std::scoped_lock lock(mutex_);
  claims.ForEachChangeSince(counted_, [&](const ResourceClaim& claim, int sign) {
    for (const AllocatedDevice& result : claim.results) {
      if (const std::optional<Holding> holding = index_.HoldingFor(result))
        index_.Hold(*holding, sign, cells_);
    }
  });
  counted_ = claims;
  return cells_;
}

template <typename T>
std::shared_ptr<const T> DeviceInventory::Remembered(Memo<T>& memo, const std::string& key,
                                                     const auto& work_out) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = memo.find(key); known != memo.end()) return known->second;
  }
  const auto made = std::make_shared<T>(index_.size());
  if (!work_out(*made)) return made;
  // Callers choose the keys, so what is kept has a bound.
  constexpr size_t kMostBytes = size_t{4} << 20;
  const size_t each = key.size() + index_.size() * sizeof(typename T::value_type) + 1024;
  const std::scoped_lock lock(mutex_);
  if (memo.size() * each > kMostBytes) memo.clear();
  memo[key] = made;
  return made;
}

std::shared_ptr<const DeviceInventory::Verdicts> DeviceInventory::VerdictsOf(
    const std::string& expression, ShouldStop should_stop) {
  return Remembered(verdicts_, expression, [&](Verdicts& verdicts) {
    absl::StatusOr<DeviceSelector> selector = DeviceSelector::Compile(expression);
    if (!selector.ok()) std::ranges::fill(verdicts, VerdictFor(selector.status()).type);
    for (DeviceId id = 0; selector.ok() && id < verdicts.size(); ++id) {
      if (id % 4 == 0 && should_stop()) return false;
      verdicts[id] = selector->Judge(index_[id].slice->driver, *index_[id].device).type;
    }
    return true;
  });
}

std::shared_ptr<const DeviceInventory::Values> DeviceInventory::ValuesOf(
    const std::string& attribute) {
  return Remembered(values_, attribute, [&](Values& values) {
    absl::flat_hash_map<absl::string_view, int32_t> numbers;
    for (DeviceId id = 0; id < values.size(); ++id) {
      const std::optional<absl::string_view> value =
          index_[id].device->Attribute(NameWithin(index_[id].slice->driver, attribute));
      if (!value) {
        values[id] = kAbsent;
      } else if (static_cast<AttributeType>(value->front()) == AttributeType::kOther) {
        values[id] = kNotModelled;
      } else {
        values[id] = numbers.try_emplace(*value, numbers.size()).first->second;
      }
    }
    return true;
  });
}

DeviceSelector::Verdict VerdictOn(const std::string& expression, const ResourceSlice& slice,
                                  const Device& device) {
  absl::StatusOr<DeviceSelector> selector = DeviceSelector::Compile(expression);
  return selector.ok() ? selector->Judge(slice.driver, device) : VerdictFor(selector.status());
}

}  // namespace plimsoll::internal
