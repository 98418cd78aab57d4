// Questions about 5,000 nodes with 8 GPUs each, half of which are in use.

#include <benchmark/benchmark.h>
#include <google/protobuf/text_format.h>

#include "absl/strings/str_format.h"
#include "kube/convert/cluster_objects.h"
#include "server/shared_handlers/fit.h"
#include "test/bench/core/generated_cluster.h"

namespace plimsoll::bench {
namespace {

constexpr int kGpusPerNode = 8;
constexpr int kNodesPerRack = 20;
constexpr const char* kRackLabel = "example.com/rack";

// `text` is in protobuf's text format.
ClusterObject ObjectFrom(Kind kind, const std::string& text) {
  return kube::ReadClusterObject(kind,
                                 [&](google::protobuf::Message& message) {
                                   return google::protobuf::TextFormat::ParseFromString(text,
                                                                                        &message)
                                              ? absl::OkStatus()
                                              : absl::InvalidArgumentError(text);
                                 })
      .value();
}

// With the attributes that NVIDIA's driver publishes, and a NUMA node.
ClusterObject GpusOf(const std::string& node, int number) {
  std::string devices;
  for (int i = 0; i < kGpusPerNode; ++i) {
    absl::StrAppendFormat(&devices, R"(devices {name: "gpu-%d"
        attributes {key: "type" value {string_value: "gpu"}}
        attributes {key: "brand" value {string_value: "Nvidia"}}
        attributes {key: "productName" value {string_value: "NVIDIA H100 80GB HBM3"}}
        attributes {key: "architecture" value {string_value: "Hopper"}}
        attributes {key: "driverVersion" value {version: "580.65.6"}}
        attributes {key: "cudaDriverVersion" value {version: "13.0.0"}}
        attributes {key: "cudaComputeCapability" value {version: "9.0.0"}}
        attributes {key: "uuid" value {string_value: "GPU-%08x-1f2e-3d4c-5b6a-%012x"}}
        attributes {key: "pciBusID" value {string_value: "0000:%02x:00.0"}}
        attributes {key: "resource.kubernetes.io/pcieRoot" value {string_value: "pci0000:%02x"}}
        attributes {key: "numa" value {int_value: %d}}
        capacity {key: "memory" value {value {string: "80Gi"}}}})",
                          i, number, i, i, i / 2, i / 4);
  }
  return ObjectFrom(Kind::kResourceSlice,
                    absl::StrFormat(R"(metadata {name: "%1$s-gpu.nvidia.com-abcde"}
      spec {driver: "gpu.nvidia.com" node_name: "%1$s"
            pool {name: "%1$s" generation: 1 resource_slice_count: 1} %2$s})",
                                    node, devices));
}

std::string ClaimName(const std::string& node, int gpu) {
  return absl::StrFormat("inference-6d5f7c9b84-%s-%d-gpu-x7k2p", node, gpu);
}

ClusterObject ClaimOn(const std::string& node, int gpu) {
  return ObjectFrom(Kind::kResourceClaim, absl::StrFormat(R"(
      metadata {namespace: "machine-learning" name: "%3$s"
                annotations {key: "resource.kubernetes.io/pod-claim-name" value: "gpu"}}
      spec {devices {requests {name: "gpu" exactly {device_class_name: "gpu.nvidia.com"}}}}
      status {allocation {devices {results {driver: "gpu.nvidia.com" pool: "%1$s" device: "gpu-%2$d"}}}
              reserved_for {resource: "pods" name: "inference-6d5f7c9b84-%1$s-%2$d"}})",
                                                          node, gpu, ClaimName(node, gpu)));
}

class GpuCluster {
 public:
  GpuCluster() {
    const ClusterSize size;
    ListInto(state_, size);
    for (int i = 0; i < size.nodes; ++i) {
      Node node = NodeFor(PlanNode(i));
      node.labels[kRackLabel] = absl::StrCat("rack-", i / kNodesPerRack);
      names_.push_back(node.name);
      state_.Put(std::move(node));
    }
  }

  void AddDevices() {
    state_.Put(internal::DeviceClass{"gpu.nvidia.com",
                                     {"device.driver == 'gpu.nvidia.com' && "
                                      "device.attributes['gpu.nvidia.com'].type == 'gpu'"}});
    for (size_t i = 0; i < names_.size(); ++i) {
      state_.Put(GpusOf(names_[i], static_cast<int>(i)));
      for (int gpu = 0; gpu < kGpusPerNode; gpu += 2) state_.Put(ClaimOn(names_[i], gpu));
    }
  }

  // The answer on a new snapshot, after a claim has come or gone, or with `changes_slice` a slice.
  v1::FitResponse AskAfterEvent(const v1::FitRequest& request, bool changes_slice = false) {
    ++events_;
    if (changes_slice) {
      state_.Put(GpusOf(names_[0], events_));
    } else if (events_ % 2 == 0) {
      state_.Erase(Kind::kResourceClaim, "machine-learning", ClaimName(names_[0], 1));
    } else {
      state_.Put(ClaimOn(names_[0], 1));
    }
    clusters_.Publish("bench", state_.Publish());
    return server::Fit(clusters_, request, kNever).value();
  }

 private:
  ClusterState state_;
  server::Clusters clusters_;
  std::vector<std::string> names_;
  int events_ = 0;
};

// For pods that each want `gpus` large ones of one NUMA node, or with 0 have no claim.
v1::FitRequest RequestForGpus(int gpus) {
  const std::string claim =
      gpus == 0 ? "" : R"(resource_claims {name: "gpu" resource_claim_template_name: "gpus"})";
  v1::FitRequest request;
  google::protobuf::TextFormat::ParseFromString(absl::StrFormat(R"(workloads {
      pod_template {spec {%s containers {name: "app" resources {
        requests {key: "cpu" value {string: "100m"}}}}}}
      new_resource_claim_templates {metadata {name: "gpus"} spec {spec {devices {
        constraints {match_attribute: "gpu.nvidia.com/numa"}
        requests {name: "gpu" exactly {device_class_name: "gpu.nvidia.com" count: %d selectors {cel {
          expression: "device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('40Gi')) >= 0"
        }}}}}}}}})",
                                                                claim, gpus),
                                                &request);
  if (gpus == 0) request.mutable_workloads(0)->clear_new_resource_claim_templates();
  return request;
}

// One call comes before the clock starts, as a running estimator has had.
void AskAboutGpus(benchmark::State& state, const v1::FitRequest& request, bool changes_slice) {
  GpuCluster cluster;
  const double before = HeapMebibytes();
  cluster.AddDevices();
  v1::FitResponse answer = cluster.AskAfterEvent(request);
  state.counters["MiB"] = HeapMebibytes() - before;
  while (state.KeepRunning()) answer = cluster.AskAfterEvent(request, changes_slice);
  if (answer.replicas() == 0 || !answer.exact()) state.SkipWithError("no exact count above 0");
  state.counters["replicas"] = answer.replicas();
}

void FitWithDevices(benchmark::State& state) {
  AskAboutGpus(state, RequestForGpus(static_cast<int>(state.range(0))), state.range(1) != 0);
}

void GangsWithinRacks(benchmark::State& state) {
  v1::FitRequest request = RequestForGpus(1);
  request.mutable_workloads(0)->set_replicas(64);
  request.add_within(kRackLabel);
  AskAboutGpus(state, request, /*changes_slice=*/false);
}

BENCHMARK(FitWithDevices)
    ->ArgNames({"gpus", "slice_changes"})
    ->Args({0, 0})
    ->Args({2, 0})
    ->Args({2, 1})
    ->Unit(benchmark::kMillisecond);
BENCHMARK(GangsWithinRacks)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace plimsoll::bench
