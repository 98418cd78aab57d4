#pragma once

#include <string>

#include "kube/api/json_client.h"
#include "kube/api/names.h"

namespace plimsoll::kube {

struct Event {
  // The program that reports it.
  std::string component;
  bool is_warning = false;
  std::string reason;
  std::string message;
};

// Records an event for `kubectl describe`. A failure is only logged.
void RecordEvent(JsonApi& api, const ObjectReference& about, const Event& event);

}  // namespace plimsoll::kube
