#include "test/bench/side_by_side/live_cluster.h"

#include <curl/curl.h>
#include <httplib.h>

#include <atomic>
#include <fstream>
#include <future>
#include <stdexcept>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/model/kind.h"
#include "test/bench/cluster_plan.h"
#include "test/bench/requests.h"

namespace plimsoll::bench {
namespace {

constexpr int kWriters = 8;
constexpr const char* kPodsPath = "/api/v1/namespaces/default/pods";
constexpr const char* kFirstNode = "general-east-a-0";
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

nlohmann::json CallEtcd(int port, const char* path, const nlohmann::json& request) {
  thread_local httplib::Client etcd("127.0.0.1", port);
  etcd.set_keep_alive(true);
  etcd.set_tcp_nodelay(true);
  etcd.set_read_timeout(60);
  const httplib::Result reply = etcd.Post(path, request.dump(), "application/json");
  if (!reply || reply->status != 200) throw std::runtime_error(absl::StrCat("etcd refused ", path));
  return nlohmann::json::parse(reply->body);
}

void RemakeInEtcd(int port, const std::string& key) {
  const nlohmann::json deleted =
      CallEtcd(port, "/v3/kv/deleterange", {{"key", key}, {"prev_kv", true}});
  CallEtcd(port, "/v3/kv/put", {{"key", key}, {"value", deleted.at("prev_kvs").at(0).at("value")}});
}

// Where the API server keeps the object, or "" for a kind that the estimator does not watch.
std::string KeyInEtcd(const nlohmann::json& object) {
  const auto* const kind = std::ranges::find_if(
      kAllKinds, [&](Kind each) { return NamesOf(each).kind == object.value("kind", ""); });
  if (kind == kAllKinds.end()) return "";
  const std::string name_space = object["metadata"].value("namespace", "");
  return absl::StrCat("/registry/", *kind == Kind::kNode ? "minions" : NamesOf(*kind).plural, "/",
                      name_space, name_space.empty() ? "" : "/",
                      object["metadata"].value("name", ""));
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

LiveCluster::LiveCluster(const LivedIn& files) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  plane_.Start();
  kubeconfig_ = plane_.Kubeconfig();
  plane_.KillApiServer();
  Fill(files.Dump("lines"));
  plane_.StartApiServer();
}

// The API server reads JSON from etcd too. Through its API, the objects and their statuses would
// take half an hour.
void LiveCluster::Fill(const std::string& lines) {
  constexpr size_t kPutsAtOnce = 100;
  std::ifstream file(lines);
  std::mutex mutex;
  InParallel([&](int /*number*/) {
    std::unique_lock lock(mutex);
    std::vector<std::string> batch;
    for (std::string line; batch.size() < kPutsAtOnce && std::getline(file, line);)
      batch.push_back(line);
    lock.unlock();
    nlohmann::json puts = nlohmann::json::array();
    for (const std::string& line : batch) {
      nlohmann::json object = nlohmann::json::parse(line);
      object["metadata"].erase("resourceVersion");
      const std::string key = absl::Base64Escape(KeyInEtcd(object));
      if (key.empty()) continue;
      puts.push_back(
          {{"request_put", {{"key", key}, {"value", absl::Base64Escape(object.dump())}}}});
      const std::lock_guard again(mutex);
      if (object["kind"] == "Pod") pod_keys_.push_back(key);
    }
    CallEtcd(plane_.etcd_port(), "/v3/kv/txn", {{"success", puts}});
    return !batch.empty();
  });
  std::ranges::sort(pod_keys_);
}

void LiveCluster::CreateProbe() { plane_.CreatePod("probe", kFirstNode, "1m"); }
void LiveCluster::DeleteProbe() { plane_.Delete(absl::StrCat(kPodsPath, "/probe")); }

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
    RemakeInEtcd(plane_.etcd_port(), pod_keys_[int64_t{number} * 7919 % std::ssize(pod_keys_)]);
    return true;
  });
  const absl::Cleanup end_churn = [&] { stop = true; };
  action();
  const double rate = (version_now() - first_version) / SecondsSince(start);
  stop = true;
  churn.get();
  return rate;
}

std::string LiveCluster::ProbeRequest() { return SlotsRequest(kHostLabel, kFirstNode); }

void LiveCluster::ToggleProbe(int changes, const std::function<void(bool)>& arrived) {
  const std::string version = plane_.Get(kPodsPath)["metadata"]["resourceVersion"];
  const auto change_soon = [this](bool create) {
    return std::async(std::launch::async, [this, create] {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      create ? CreateProbe() : DeleteProbe();
    });
  };
  bool creating = true;
  std::future<void> change = change_soon(creating);
  std::string unread;
  plane_.Stream(absl::StrCat(kPodsPath, "?watch=true&resourceVersion=", version),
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
  CreateProbe();
  action();
  DeleteProbe();
}

}  // namespace plimsoll::bench
