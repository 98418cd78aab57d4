#include "test/bench/side_by_side/live_cluster.h"

#include <curl/curl.h>
#include <httplib.h>

#include <atomic>
#include <future>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/model/kind.h"
#include "test/bench/requests.h"
#include "test/bench/side_by_side/manifests.h"

namespace plimsoll::bench {
namespace {

constexpr int kWriters = 8;
constexpr const char* kConfigMaps = "/api/v1/namespaces/default/configmaps";

// Calls work(0), work(1) and so on from several threads, each until it gets false.
void InParallel(const std::function<bool(int)>& work) {
  std::atomic<int> next = 0;
  std::vector<std::future<void>> workers(kWriters);
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      while (work(next++)) {
      }
    });
  }
  for (auto& worker : workers) worker.get();
}

std::string PodsIn(const std::string& name_space) {
  return absl::StrCat("/api/v1/namespaces/", name_space, "/pods");
}

PodPlan ProbePod() {
  return {.name_space = "default",
          .name = "probe",
          .app = "probe",
          .node = PlanNode(0).name,
          .labels = {{kAppLabel, "probe"}},
          .millicores = 1,
          .mebibytes = 1};
}

void RemakeInEtcd(int port, const PodPlan& pod) {
  thread_local httplib::Client etcd("127.0.0.1", port);
  etcd.set_keep_alive(true);
  etcd.set_tcp_nodelay(true);
  const auto call = [](const char* path, const nlohmann::json& request) {
    const httplib::Result reply = etcd.Post(path, request.dump(), "application/json");
    if (!reply || reply->status != 200)
      throw std::runtime_error(absl::StrCat("etcd refused ", path));
    return nlohmann::json::parse(reply->body);
  };
  const std::string key =
      absl::Base64Escape(absl::StrCat("/registry/pods/", pod.name_space, "/", pod.name));
  const nlohmann::json deleted = call("/v3/kv/deleterange", {{"key", key}, {"prev_kv", true}});
  call("/v3/kv/put", {{"key", key}, {"value", deleted.at("prev_kvs").at(0).at("value")}});
}

// Zero if the server does not give the whole list.
int64_t BytesAt(const std::string& url, const std::string& ca_file) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(curl_slist_append(nullptr, "Authorization: Bearer admin-token"),
                        "Accept: application/vnd.kubernetes.protobuf"),
      curl_slist_free_all);
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(curl.get(), CURLOPT_CAINFO, ca_file.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  // The faster of the two versions for one large reply.
  curl_easy_setopt(curl.get(), CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(
      curl.get(), CURLOPT_WRITEFUNCTION, +[](char*, size_t, size_t count, void*) { return count; });
  curl_off_t bytes = 0;
  if (curl_easy_perform(curl.get()) != CURLE_OK) return 0;
  curl_easy_getinfo(curl.get(), CURLINFO_SIZE_DOWNLOAD_T, &bytes);
  return bytes;
}

}  // namespace

LiveCluster::LiveCluster(ClusterSize size, const std::string& etcd_dir) : size_(size) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  plane_.Start(etcd_dir);
  kubeconfig_ = plane_.Kubeconfig();
  const std::string mark = absl::StrCat("filled-", size.nodes, "-", size.pods);
  if (plane_.Request("GET", absl::StrCat(kConfigMaps, "/", mark)).status == 200) {
    plane_.Request("DELETE", PodsIn("default") + "/probe?gracePeriodSeconds=0");
    return;
  }
  if (!plane_.Get("/api/v1/nodes?limit=1")["items"].empty())
    throw std::runtime_error(etcd_dir + " holds another cluster, or half of one: remove it");
  Fill();
  plane_.Create(kConfigMaps, absl::StrCat("metadata: {name: ", mark, "}"));
}

void LiveCluster::Fill() {
  for (int i = 0; i < kNamespaces; ++i)
    plane_.Create("/api/v1/namespaces", absl::StrCat("metadata: {name: team-", i, "}"));
  InParallel([&](int number) {
    if (number < size_.nodes) plane_.Create("/api/v1/nodes", ManifestOf(PlanNode(number)));
    return number < size_.nodes;
  });
  InParallel([&](int number) {
    if (number >= size_.pods) return false;
    if (number % 25'000 == 0)
      std::cerr << absl::StrCat("  ", number, " of ", size_.pods, " pods\n");
    Create(PlanPod(number, size_.nodes));
    return true;
  });
}

void LiveCluster::Create(const PodPlan& pod) {
  plane_.Create(PodsIn(pod.name_space), ManifestOf(pod));
}

void LiveCluster::Delete(const PodPlan& pod) {
  plane_.Delete(absl::StrCat(PodsIn(pod.name_space), "/", pod.name));
}

LiveCluster::Download LiveCluster::DownloadLists() {
  constexpr const char* kUnfinished =
      "&fieldSelector=status.phase!%3DSucceeded,status.phase!%3DFailed";
  const Clock::time_point start = Clock::now();
  std::vector<std::future<int64_t>> lists(kAllKinds.size());
  for (const Kind kind : kAllKinds) {
    const KindNames& names = NamesOf(kind);
    lists[static_cast<size_t>(kind)] = std::async(
        std::launch::async, BytesAt,
        absl::StrCat(plane_.Url(), names.group.empty() ? "/api" : "/apis/", names.group, "/v1/",
                     names.plural, "?resourceVersion=0", kind == Kind::kPod ? kUnfinished : ""),
        plane_.certificates().Path("ca.crt"));
  }
  Download download;
  for (auto& list : lists) {
    const int64_t bytes = list.get();
    if (bytes == 0) throw std::runtime_error("the API server did not give a list");
    download.bytes += bytes;
  }
  download.seconds = SecondsSince(start);
  return download;
}

double LiveCluster::WhileChurning(int changes_per_second, const std::function<void()>& action) {
  constexpr double kChangesPerPod = 2;
  const auto version_now = [&] {
    const nlohmann::json list = plane_.Get(std::string(kConfigMaps));
    return std::stod(list["metadata"]["resourceVersion"].get<std::string>());
  };
  const double first_version = version_now();
  const Clock::time_point start = Clock::now();
  std::atomic<bool> stop = false;
  auto churn = std::async(std::launch::async, InParallel, [&](int number) {
    std::this_thread::sleep_until(
        start + std::chrono::duration<double>(number * kChangesPerPod / changes_per_second));
    if (stop) return false;
    // A step that is prime, so that the pods are of all workloads.
    RemakeInEtcd(plane_.etcd_port(), PlanPod(int64_t{number} * 7919 % size_.pods, size_.nodes));
    return true;
  });
  const absl::Cleanup end_churn = [&] { stop = true; };
  action();
  const double rate = (version_now() - first_version) / SecondsSince(start);
  stop = true;
  churn.get();
  return rate;
}

std::string LiveCluster::ProbeRequest() { return SlotsRequest(kHostLabel, PlanNode(0).name); }

void LiveCluster::ToggleProbe(int changes, const std::function<void(bool)>& arrived) {
  const std::string version = plane_.Get(PodsIn("default"))["metadata"]["resourceVersion"];
  const auto change_soon = [this](bool create) {
    return std::async(std::launch::async, [this, create] {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      create ? Create(ProbePod()) : Delete(ProbePod());
    });
  };
  bool creating = true;
  std::future<void> change = change_soon(creating);
  std::string unread;
  plane_.Stream(PodsIn("default") + "?watch=true&resourceVersion=" + version,
                [&](absl::string_view chunk) {
                  unread.append(chunk.data(), chunk.size());
                  if (!absl::StrContains(unread, creating ? R"("ADDED")" : R"("DELETED")"))
                    return true;
                  arrived(creating);
                  change.get();
                  unread.clear();
                  if (--changes <= 0 && !creating) return false;
                  creating = !creating;
                  change = change_soon(creating);
                  return true;
                });
  if (changes > 0) throw std::runtime_error("the watch of the probe pod ended early");
}

void LiveCluster::AfterExpiringWatches(const std::function<void()>& action) {
  // A new API server replays no change from before its start, and here is one.
  plane_.Create(kConfigMaps, "metadata: {generateName: restart-}");
  plane_.KillApiServer();
  plane_.StartApiServer();
  Create(ProbePod());
  action();
  Delete(ProbePod());
}

}  // namespace plimsoll::bench
