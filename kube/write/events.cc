#include "kube/write/events.h"

#include "absl/time/clock.h"
#include "kube/files/documents.h"
#include "support/log.h"

namespace plimsoll::kube {

void RecordEvent(JsonApi& api, const ObjectReference& about, const Event& event) {
  const std::string now = FormatTimestamp(absl::Now());
  const ApiJson object = {{"apiVersion", "v1"},
                          {"kind", "Event"},
                          {"metadata", {{"generateName", about.name + "-"}}},
                          {"involvedObject",
                           {{"apiVersion", about.api_version},
                            {"kind", about.kind},
                            {"namespace", about.name_space},
                            {"name", about.name},
                            {"uid", about.uid}}},
                          {"type", event.is_warning ? "Warning" : "Normal"},
                          {"reason", event.reason},
                          {"message", event.message},
                          {"source", {{"component", event.component}}},
                          {"reportingComponent", event.component},
                          {"firstTimestamp", now},
                          {"lastTimestamp", now},
                          {"count", 1}};
  const std::string path =
      CollectionPath("v1", about.name_space.empty() ? "default" : about.name_space, "events");
  if (const absl::Status status = api.Create(path, object).status(); !status.ok()) {
    Log(Severity::kWarning, "cannot record an event",
        {{"reason", event.reason}, {"name", about.name}, {"err", status.message()}});
  }
}

}  // namespace plimsoll::kube
