#pragma once

#include <string>

#include "kube/files/documents.h"
#include "proto/plimsoll/v1/scaling.pb.h"

namespace plimsoll::cli {

std::string AsText(const v1::PlanScaleUpResponse& plan);
std::string AsText(const v1::PlanScaleDownResponse& plan);
std::string AsText(const v1::PlanConsolidationResponse& plan);
kube::Json AsDocument(const v1::PlanScaleUpResponse& plan);
kube::Json AsDocument(const v1::PlanConsolidationResponse& plan);
kube::Json AsDocument(const v1::PlanScaleDownResponse& plan);

}  // namespace plimsoll::cli
