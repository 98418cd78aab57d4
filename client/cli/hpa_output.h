#pragma once

#include <string>

#include "kube/files/documents.h"
#include "proto/plimsoll/v1/hpa.pb.h"

namespace plimsoll::cli {

// The arithmetic is shown with `explain`, or if there is only one autoscaler.
std::string HpasAsText(const v1::ExplainHpasResponse& response, double load, bool explain);

kube::Json HpasAsDocument(const v1::ExplainHpasResponse& response, double load);

}  // namespace plimsoll::cli
