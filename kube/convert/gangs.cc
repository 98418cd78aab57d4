#include "kube/convert/gangs.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/numbers.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/metadata.h"
#include "kube/convert/request_limits.h"

namespace plimsoll::internal {
namespace {

// As many as a Kueue Topology may have.
constexpr size_t kMostLevels = 16;

class KueueGangs {
 public:
  KueueGangs(const v1::Workload& workload, PodTemplate& out)
      : workload_(workload), out_(out), pods_(std::max(workload.replicas(), 1)) {}

  void Add() {
    if (const std::string level = Annotation("required-topology"); !level.empty()) {
      const std::string group = Annotation("group-name");
      out_.gangs.push_back({group.empty() ? ""
                                          : absl::StrCat("kueue/", workload_.namespace_(), "/",
                                                         workload_.name(), "/", group),
                            PathTo(level), pods_});
    }
    if (const std::string level = Annotation("slice-required-topology"); !level.empty()) {
      int64_t size = 0;
      AddSlices(level, absl::SimpleAtoi(Annotation("slice-size"), &size) ? size : 0);
    }
    const std::string layers = Annotation("slice-required-topology-constraints");
    if (layers.empty()) return;
    constexpr size_t kLongest = 4096;
    const nlohmann::json parsed =
        nlohmann::json::parse(layers.substr(0, kLongest), nullptr, /*allow_exceptions=*/false);
    if (!parsed.is_array()) {
      NoteSlices();
      return;
    }
    for (const nlohmann::json& layer : parsed) {
      const bool is_whole = layer.contains("topology") && layer["topology"].is_string() &&
                            layer.contains("size") && layer["size"].is_number_integer();
      is_whole ? AddSlices(layer["topology"].get<std::string>(), layer["size"].get<int64_t>())
               : NoteSlices();
    }
  }

 private:
  std::string Annotation(absl::string_view suffix) const {
    return kube::AnnotationOf(workload_.pod_template().metadata(),
                              absl::StrCat("kueue.x-k8s.io/podset-", suffix));
  }

  // Kueue tells domains apart by all the levels down to this one.
  std::vector<std::string> PathTo(const std::string& level) const {
    const auto& levels = workload_.topology_levels();
    const auto own = std::find(levels.begin(), levels.end(), level);
    return own == levels.end() ? std::vector{level}
                               : std::vector<std::string>(levels.begin(), own + 1);
  }

  void AddSlices(const std::string& level, int64_t size) {
    if (size <= 0 || pods_ % size != 0 || out_.gangs.size() == kMostLevels) {
      NoteSlices();
      return;
    }
    out_.gangs.push_back({"", PathTo(level), size});
    pods_ = size;
  }

  void NoteSlices() {
    out_.not_modelled.emplace_back(
        "Kueue's slices, unless their size is given and divides the pods");
  }

  const v1::Workload& workload_;
  PodTemplate& out_;
  // In one group of the narrowest gang so far.
  int64_t pods_;
};

}  // namespace

absl::Status ConvertTopologyKeys(absl::string_view field,
                                 const google::protobuf::RepeatedPtrField<std::string>& keys,
                                 std::vector<std::string>& out) {
  PLIMSOLL_RETURN_IF_ERROR(kube::CheckLimit(field, keys.size(), kMostLevels));
  out.assign(keys.begin(), keys.end());
  return std::ranges::count(out, "") == 0 ? absl::OkStatus()
                                          : kube::FieldError(field, "must not hold an empty label");
}

absl::Status ConvertGangs(const v1::Workload& workload, PodTemplate& out) {
  PLIMSOLL_RETURN_IF_ERROR(kube::CheckLimit("gangs", workload.gangs_size(), kMostLevels));
  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("topology_levels", workload.topology_levels_size(), kMostLevels));
  if (workload.on_each_node()) return absl::OkStatus();
  if (workload.gangs().empty()) KueueGangs(workload, out).Add();
  int64_t pods = std::max(workload.replicas(), 1);
  return kube::ForEachItem("gangs", workload.gangs(), [&](const v1::Gang& gang) {
    if (gang.pods() < 0 || (gang.pods() > 0 && pods % gang.pods() != 0))
      return kube::FieldError("pods", absl::StrCat("must divide ", pods));
    if (gang.topology_keys().empty()) return kube::FieldError("topology_keys", "is missing");
    if (gang.pods() > 0) pods = gang.pods();
    out.gangs.push_back({gang.name(), {}, pods, gang.exclusive_among()});
    return ConvertTopologyKeys("topology_keys", gang.topology_keys(),
                               out.gangs.back().topology_keys);
  });
}

}  // namespace plimsoll::internal
