// How GPUs show on a node.
#pragma once

#include <array>

#include "absl/strings/string_view.h"

namespace plimsoll::internal {

// Labels that a node has from its start, before a device plugin reports. The value is a GPU type.
inline constexpr std::array kGpuTypeLabels = {"accelerator",
                                              "cloud.google.com/gke-accelerator",
                                              "cluster-api/accelerator",
                                              "k8s.amazonaws.com/accelerator",
                                              "kubernetes.azure.com/accelerator",
                                              "nvidia.com/gpu.product"};

// A whole GPU, a MIG slice or a time slice.
bool IsGpu(absl::string_view resource);

}  // namespace plimsoll::internal
