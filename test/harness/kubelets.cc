#include "test/harness/kubelets.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "kube/files/documents.h"

namespace plimsoll::test {

void Kubelets::Stop(const std::string& node) {
  const std::lock_guard lock(mutex_);
  stopped_.insert(node);
}

void Kubelets::AwaitQuiet(absl::Duration quiet) {
  for (const absl::Time start = absl::Now();; absl::SleepFor(absl::Milliseconds(20))) {
    const std::lock_guard lock(mutex_);
    if (last_look_ > std::max(start, last_change_) + quiet) return;
  }
}

void Kubelets::Serve(nlohmann::json& pod) {
  const std::string node = pod["spec"].value("nodeName", "");
  {
    const std::lock_guard lock(mutex_);
    if (node.empty() || stopped_.contains(node)) return;
  }
  const std::string path =
      absl::StrCat("/api/v1/namespaces/", pod["metadata"].value("namespace", ""), "/pods/",
                   pod["metadata"].value("name", ""));
  // With the UID, since a StatefulSet's next pod has the same name.
  const nlohmann::json uid = {{"uid", pod["metadata"]["uid"]}};
  if (pod["metadata"].contains("deletionTimestamp")) {
    plane_.Request("DELETE", path,
                   nlohmann::json{{"gracePeriodSeconds", 0}, {"preconditions", uid}}.dump());
  } else if (pod["status"]["phase"] == "Pending") {
    const std::string now = kube::FormatTimestamp(absl::Now());
    nlohmann::json status = {{"phase", "Running"}, {"startTime", now}};
    status["conditions"].push_back(
        {{"type", "Ready"}, {"status", "True"}, {"lastTransitionTime", now}});
    plane_.Request("PATCH", path + "/status",
                   nlohmann::json{{"metadata", uid}, {"status", status}}.dump());
  }
}

void Kubelets::Run(const std::stop_token& stop) {
  for (std::string last; !stop.stop_requested(); absl::SleepFor(absl::Milliseconds(50))) {
    const absl::Time began = absl::Now();
    nlohmann::json pods = plane_.Get("/api/v1/pods");
    std::string versions;
    for (nlohmann::json& pod : pods["items"]) {
      absl::StrAppend(&versions, pod["metadata"].value("resourceVersion", ""), " ");
      Serve(pod);
    }
    const std::lock_guard lock(mutex_);
    last_look_ = began;
    if (std::exchange(last, versions) != versions) last_change_ = absl::Now();
  }
}

}  // namespace plimsoll::test
