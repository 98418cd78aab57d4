#pragma once

#include <algorithm>
#include <string>

#include "kube/files/documents.h"
#include "proto/plimsoll/v1/survive.pb.h"

namespace plimsoll::cli {

std::string LossesAsText(const v1::SurviveRequest& request, const v1::SurviveResponse& response);
kube::Json LossesAsDocument(const v1::SurviveRequest& request, const v1::SurviveResponse& response);

inline bool IsExact(const v1::SurviveResponse& response) {
  return std::ranges::all_of(response.losses(), &v1::SurviveResponse::Loss::exact);
}

}  // namespace plimsoll::cli
