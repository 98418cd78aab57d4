#include "kube/hpa/read_live.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "kube/api/discovery.h"
#include "kube/convert/metadata.h"
#include "kube/convert/selectors.h"
#include "kube/files/bind.h"
#include "kube/hpa/custom_targets.h"
#include "kube/hpa/metrics_apis.h"
#include "kube/hpa/spec.h"
#include "kube/kinds/cluster_sources.h"
#include "kube/watch/list_once.h"

namespace plimsoll::kube {
namespace {

constexpr absl::Duration kRequestTimeout = absl::Seconds(20);

// The pods of the autoscalers that are asked about. Only they are kept.
class WantedPods {
 public:
  void Add(const std::string& name_space, const LabelSelector& selector) {
    selectors_[name_space].push_back(selector);
  }
  bool empty() const { return selectors_.empty(); }

  bool Has(const k8s::ObjectMeta& metadata) const {
    const auto local = selectors_.find(metadata.namespace_());
    if (local == selectors_.end()) return false;
    const PackedLabels labels = PackedLabels::From(metadata.labels());
    return std::ranges::any_of(local->second,
                               [&](const LabelSelector& each) { return labels.Match(each); });
  }

  // For the server to narrow its list by. Empty unless there is just one.
  std::string Selector() const {
    const bool is_one = selectors_.size() == 1 && selectors_.begin()->second.size() == 1;
    return is_one ? FormatSelector(selectors_.begin()->second[0]) : "";
  }

 private:
  std::map<std::string, std::vector<LabelSelector>> selectors_;
};

class Reader final : private ListSink {
 public:
  Reader(const Connection& connection, RateLimiter limiter, const HpaScope& scope,
         ShouldStop should_stop)
      : connection_(connection),
        scope_(scope),
        should_stop_(should_stop),
        client_(std::make_shared<JsonClient>(connection, limiter, kRequestTimeout)) {
    objects_.kinds = scope.kinds;
  }

  absl::StatusOr<HpaObjects> Read() {
    PLIMSOLL_RETURN_IF_ERROR(
        WithContext("cannot list horizontalpodautoscalers", ListAutoscalers()));
    PLIMSOLL_RETURN_IF_ERROR(ReadTargets());
    PLIMSOLL_RETURN_IF_ERROR(ReadMetrics());
    if (scope_.with_pods) ReadScalers();
    if (scope_.with_pods && !wanted_.empty()) {
      PLIMSOLL_RETURN_IF_ERROR(ListOnce(connection_, {Kind::kPod}, *this,
                                        {.name_space = scope_.name_space,
                                         .label_selector = wanted_.Selector(),
                                         .with_finished_pods = true}));
    }
    objects_.time = absl::Now();
    return std::move(objects_);
  }

 private:
  absl::Status InTime() const { return should_stop_() ? OutOfTime() : absl::OkStatus(); }

  absl::Status List(const std::string& api_version, const std::string& plural,
                    const std::string& selector,
                    absl::FunctionRef<absl::Status(const ApiJson&)> visit) {
    return api_.List(CollectionPath(api_version, scope_.name_space, plural), selector,
                     [&](const ApiJson& item) {
                       PLIMSOLL_RETURN_IF_ERROR(InTime());
                       return visit(item);
                     });
  }

  absl::Status ListAutoscalers() {
    absl::Status status;
    for (const char* version : {"autoscaling/v2", "autoscaling/v2beta2", "autoscaling/v1"}) {
      status = List(version, "horizontalpodautoscalers", "", [&](const ApiJson& item) {
        return WithContext(
            Quoted(TextAt(item, {"metadata", "name"})),
            objects_.AddAutoscaler([&](auto& message) { return BindJson(item, message); }));
      });
      if (!absl::IsNotFound(status)) break;
    }
    return status;
  }

  // Those of the group "apps" take a list for each kind, and others two requests each.
  absl::Status ReadTargets() {
    std::map<Kind, std::set<HpaObjects::TargetKey>> to_list;
    for (const auto& [key, autoscaler] : objects_.autoscalers) {
      PLIMSOLL_RETURN_IF_ERROR(InTime());
      const k8s::ObjectName& name = autoscaler.spec().scale_target_ref();
      const HpaObjects::TargetKey target = HpaObjects::KeyOf(key.first, name);
      const std::optional<Kind> kind = FindKind(GroupOf(name.api_version()), name.kind());
      if (kind && NamesOf(*kind).group == "apps") {
        to_list[*kind].insert(target);
      } else if (const absl::Status status = GetTarget(key.first, name, objects_.targets[target]);
                 !status.ok()) {
        objects_.targets[target].set_error(std::string(status.message()));
      }
    }
    for (const auto& [kind, keys] : to_list) ListTargets(kind, keys);
    return InTime();
  }

  void ListTargets(Kind kind, const std::set<HpaObjects::TargetKey>& keys) {
    const KindNames& names = NamesOf(kind);
    const absl::Status status =
        List(ApiVersionOf(kind), std::string(names.plural), "", [&](const ApiJson& item) {
          const HpaObjects::TargetKey key(TextAt(item, {"metadata", "namespace"}), names.group,
                                          names.kind, TextAt(item, {"metadata", "name"}));
          if (!keys.contains(key)) return absl::OkStatus();
          k8s::ScaleTarget& target = objects_.targets[key];
          if (const absl::Status bound = BindJson(item, target); !bound.ok())
            target.set_error(std::string(bound.message()));
          return absl::OkStatus();
        });
    if (status.ok()) return;
    for (const HpaObjects::TargetKey& key : keys)
      objects_.targets[key].set_error(std::string(status.message()));
  }

  // Only the scale subresource says where a custom kind keeps its replicas and selector.
  absl::Status GetTarget(const std::string& name_space, const k8s::ObjectName& name,
                         k8s::ScaleTarget& out) {
    PLIMSOLL_ASSIGN_OR_RETURN(const Discovery::Resource resource,
                              discovery_.Find({GroupOf(name.api_version()), name.kind()}));
    const std::string path =
        ObjectPath(resource.api_version, name_space, resource.plural, name.name());
    PLIMSOLL_ASSIGN_OR_RETURN(const ApiJson scale, api_.Get(path + "/scale"));
    out.Clear();
    // Without the template, the decision can still be made.
    const absl::StatusOr<ApiJson> object = api_.Get(path);
    if (const GroupKind type = {GroupOf(name.api_version()), name.kind()};
        object.ok() && scope_.kinds->Find(type) != nullptr)
      objects_.AddCustomTarget(KeptObject::From(type, *object), others_);
    if (!object.ok() ||
        !BindJson({{"template", At(*object, {"spec", "template"})},
                   {"volumeClaimTemplates", At(*object, {"spec", "volumeClaimTemplates"})}},
                  *out.mutable_spec())
             .ok()) {
      out.clear_spec();
    }
    out.mutable_spec()->set_replicas(CountAt(scale, {"spec", "replicas"}).value_or(0));
    out.mutable_status()->set_replicas(CountAt(scale, {"status", "replicas"}).value_or(0));
    out.mutable_status()->set_selector(TextAt(scale, {"status", "selector"}));
    return out.status().selector().empty()
               ? absl::NotFoundError("its scale subresource has no selector")
               : absl::OkStatus();
  }

  // After ReadMetrics, so that their pods' usage is not kept.
  void ReadScalers() {
    AddScalers(others_, scope_.name_space, objects_);
    for (const CountedWorkload& scaler : objects_.scalers) {
      const hpa::Autoscaler autoscaler = AutoscalerFor(scaler);
      if (autoscaler.target.ok() && (scope_.name.empty() || scope_.name == autoscaler.name))
        wanted_.Add(scaler.name_space, autoscaler.target->selector);
    }
  }

  absl::Status ReadMetrics() {
    MetricsApis apis(api_, discovery_, kRequestTimeout);
    std::vector<k8s::MetricReading*> of_resources;
    for (const auto& [key, autoscaler] : objects_.autoscalers) {
      const auto target =
          objects_.targets.find(HpaObjects::KeyOf(key.first, autoscaler.spec().scale_target_ref()));
      if ((!scope_.name.empty() && key.second != scope_.name) || target == objects_.targets.end())
        continue;
      const absl::StatusOr<LabelSelector> pods = SelectorOf(target->second);
      if (!pods.ok()) continue;
      wanted_.Add(key.first, *pods);
      PLIMSOLL_RETURN_IF_ERROR(ReadMetricsOf(key, autoscaler, *pods, apis, of_resources));
    }
    if (const absl::Status status = of_resources.empty() ? absl::OkStatus() : ListUsage();
        !status.ok()) {
      for (k8s::MetricReading* reading : of_resources)
        reading->set_error(std::string(status.message()));
    }
    return InTime();
  }

  // The readings of resource metrics are left to the caller.
  absl::Status ReadMetricsOf(const HpaObjects::Key& key, const k8s::HorizontalPodAutoscaler& stated,
                             const LabelSelector& pods, MetricsApis& apis,
                             std::vector<k8s::MetricReading*>& of_resources) {
    hpa::Autoscaler autoscaler;
    PLIMSOLL_RETURN_IF_ERROR(ConvertAutoscaler(stated, autoscaler));
    for (int i = 0; i < stated.spec().metrics_size(); ++i) {
      PLIMSOLL_RETURN_IF_ERROR(InTime());
      const hpa::Metric& metric = autoscaler.metrics[i];
      if (!metric.values.ok()) continue;
      const auto [entry, is_new] = objects_.readings[key].try_emplace(metric.description);
      if (!is_new) continue;
      k8s::MetricReading& reading = entry->second;
      reading.mutable_metadata()->set_namespace_(key.first);
      reading.mutable_metadata()->set_name(key.second);
      reading.set_metric(metric.description);
      if (metric.source == hpa::Metric::Source::kResource ||
          metric.source == hpa::Metric::Source::kContainerResource) {
        of_resources.push_back(&reading);
      } else if (const absl::Status status =
                     apis.Read(stated.spec().metrics(i), key.first, pods, reading);
                 !status.ok()) {
        reading.set_error(std::string(status.message()));
      }
    }
    return absl::OkStatus();
  }

  absl::Status ListUsage() {
    PLIMSOLL_RETURN_IF_ERROR(RequireMetricsApi(discovery_, "metrics.k8s.io").status());
    const auto add = [&](const ApiJson& item) {
      // One that cannot be read leaves its pod among those with no sample, which an answer names.
      k8s::PodMetrics metrics;
      if (BindJson(item, metrics).ok() && wanted_.Has(metrics.metadata()))
        objects_.AddUsage(std::move(metrics)).IgnoreError();
      return absl::OkStatus();
    };
    return WithContext("metrics.k8s.io",
                       List("metrics.k8s.io/v1beta1", "pods", wanted_.Selector(), add));
  }

  void StartList(Kind /*kind*/) override { objects_.pods.clear(); }
  absl::Status AddToList(Kind /*kind*/, Decode decode) override {
    PLIMSOLL_RETURN_IF_ERROR(InTime());
    k8s::Pod pod;
    PLIMSOLL_RETURN_IF_ERROR(decode(pod));
    if (wanted_.Has(pod.metadata())) objects_.AddPod(pod);
    return absl::OkStatus();
  }
  void Hide(Kind /*kind*/) override {}

  const Connection& connection_;
  const HpaScope& scope_;
  ShouldStop should_stop_;
  const std::shared_ptr<JsonClient> client_;
  JsonClient& api_ = *client_;
  Discovery discovery_{api_};
  LiveObjects others_{client_};
  WantedPods wanted_;
  HpaObjects objects_;
};

}  // namespace

absl::StatusOr<HpaObjects> ReadLiveHpas(const Connection& connection, RateLimiter limiter,
                                        const HpaScope& scope, ShouldStop should_stop) {
  return Reader(connection, limiter, scope, should_stop).Read();
}

}  // namespace plimsoll::kube
