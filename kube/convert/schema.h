#pragma once

#include <google/protobuf/message.h>

#include <memory>

#include "estimator_core/model/kind.h"

namespace plimsoll::kube {

// An empty message with every field that Plimsoll reads of that kind, for any purpose.
std::unique_ptr<google::protobuf::Message> NewMessageFor(Kind kind);

}  // namespace plimsoll::kube
