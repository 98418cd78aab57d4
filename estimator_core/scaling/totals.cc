#include "estimator_core/scaling/totals.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/gpus.h"

namespace plimsoll::scaling {
namespace {

using Of = TotalLimit::Of;

int64_t GpusOf(const StoredNode& node, const std::string& type) {
  if (std::ranges::none_of(internal::kGpuTypeLabels,
                           [&](const char* key) { return node.labels.Find(key) == type; }))
    return AmountOf(node.capacity, type);
  int64_t gpus = 0;
  for (const absl::string_view resource : kGpuResources)
    gpus = std::max(gpus, AmountOf(node.capacity, resource));
  return gpus;
}

int64_t ShareOf(const StoredNode& node, const TotalLimit& limit) {
  // Its capacity is a made-up figure.
  if (node.labels.Find("type") == "virtual-kubelet") return 0;
  if (limit.of == Of::kNodes) return 1;
  if (limit.of == Of::kGpus) return GpusOf(node, limit.gpu_type);
  return AmountOf(node.capacity, limit.of == Of::kCores ? kCpu : kMemory);
}

}  // namespace

bool HasGpus(const Amounts& amounts) {
  return std::ranges::any_of(
      amounts, [](const auto& each) { return each.second > 0 && internal::IsGpu(each.first); });
}

Totals::Totals(const Snapshot& snapshot, const std::vector<TotalLimit>& limits) {
  for (const TotalLimit& limit : limits) {
    constexpr std::array kSubjects = {"nodes", "cores", "memory", "gpus"};
    const std::string subject = kSubjects.at(static_cast<size_t>(limit.of));
    std::string unit = subject;
    absl::int128 scale = limit.of == Of::kCores ? 1000 : 1;
    if (limit.of == Of::kMemory) std::tie(unit, scale) = std::pair("GiB of memory", 1 << 30);
    if (limit.of == Of::kGpus) unit = "GPUs of type " + Quoted(limit.gpu_type);
    totals_.push_back(
        {.limit = limit,
         .min = limit.min * scale,
         .max = limit.max * scale,
         .at_min = {"totalLimit", subject,
                    absl::StrCat("the cluster's minimum of ", limit.min, " ", unit)},
         .at_max = {"totalLimit", subject,
                    absl::StrCat("the cluster's maximum of ", limit.max, " ", unit)}});
  }
  if (!totals_.empty()) snapshot.stored_nodes.ForEach([&](const auto& node) { Count(*node, 1); });
}

void Totals::Count(const StoredNode& node, int64_t change) {
  for (Total& total : totals_) total.sum += absl::int128(ShareOf(node, total.limit)) * change;
}

std::pair<int32_t, const Reason*> Totals::RoomFor(const StoredNode& node) const {
  std::pair<int32_t, const Reason*> least = {kMaxCount, nullptr};
  for (const Total& total : totals_) {
    const int64_t share = ShareOf(node, total.limit);
    if (share == 0) continue;
    const int32_t room = ClampToCount((total.max - total.sum) / share);
    if (room < least.first) least = {room, &total.at_max};
  }
  return least;
}

std::vector<double> Totals::SharesOf(const StoredNode& node) const {
  std::vector<double> shares;
  shares.reserve(totals_.size());
  for (const Total& total : totals_) {
    shares.push_back(static_cast<double>(ShareOf(node, total.limit)) /
                     std::max(static_cast<double>(total.max - total.sum), 0.5));
  }
  return shares;
}

const Reason* Totals::Needs(const StoredNode& node) const {
  for (const Total& total : totals_) {
    const int64_t share = ShareOf(node, total.limit);
    if (share > 0 && total.sum - share < total.min) return &total.at_min;
  }
  return nullptr;
}

}  // namespace plimsoll::scaling

namespace plimsoll::internal {

void NoteDevicesOutsideTotals(const Snapshot& snapshot,
                              const std::vector<scaling::TotalLimit>& limits,
                              std::vector<std::string>& not_modelled) {
  using scaling::TotalLimit;
  if (std::ranges::count(limits, TotalLimit::Of::kGpus, &TotalLimit::of) > 0 &&
      !snapshot.All<DeviceClass>().empty())
    not_modelled.emplace_back("the devices of ResourceSlices, in the cluster's total of GPUs");
}

}  // namespace plimsoll::internal
