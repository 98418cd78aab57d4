// The built-in kinds of which the table cannot say all. Each function fills the reader's parts.
#pragma once

#include "kube/kinds/object_reader.h"

namespace plimsoll::kube {

// referring_kinds.cc
void ReadArgoRollout(ObjectReader& reader);
void ReadScaledObject(ObjectReader& reader);
void ReadScaledJob(ObjectReader& reader);

// gang_kinds.cc
void ReadLeaderWorkerSet(ObjectReader& reader);
void ReadJobSet(ObjectReader& reader);
void ReadTrainJob(ObjectReader& reader);
void ReadVolcanoJob(ObjectReader& reader);

// ray_kinds.cc
void ReadRayCluster(ObjectReader& reader);
void ReadRayJob(ObjectReader& reader);

// jvm_kinds.cc
void ReadSparkApplication(ObjectReader& reader);
void ReadFlinkDeployment(ObjectReader& reader);

// service_kinds.cc
void ReadKnativeService(ObjectReader& reader);
void ReadInferenceService(ObjectReader& reader);
void ReadPostgresCluster(ObjectReader& reader);

}  // namespace plimsoll::kube
