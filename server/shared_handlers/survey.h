#pragma once

#include "absl/status/statusor.h"
#include "estimator_core/base/should_stop.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::internal {

absl::StatusOr<v1::SurveyResponse> AnswerSurvey(const server::Clusters& clusters,
                                                const v1::SurveyRequest& request,
                                                ShouldStop should_stop);

}  // namespace plimsoll::internal
