#pragma once

#include "estimator_core/model/reason.h"
#include "proto/plimsoll/v1/reason.pb.h"
#include "support/log.h"

namespace plimsoll::server {

// proto3 wants valid UTF-8, and a reason may quote a caller's bytes.
inline void FillReason(const Reason& reason, v1::Reason& out) {
  out.set_rule(reason.rule);
  out.set_subject(Printable(reason.subject));
  out.set_message(Printable(reason.message));
}

}  // namespace plimsoll::server
