// Says in words why devices keep a pod out.
#pragma once

#include "estimator_core/devices/ledger.h"
#include "estimator_core/model/reason.h"

namespace plimsoll::internal {

// That the devices for one of the demand's requests have run out, with how many there are.
Reason DeviceShortage(const DeviceLedger& ledger, DemandId id, size_t request);

// That a node has too few devices for the request, even with none in use.
Reason LackOfDevices(const DeviceDemand& demand, size_t request);

// Requires: the result is an error.
Reason AllocationError(const Snapshot& snapshot, const DeviceLedger& ledger, DemandId id,
                       const DeviceAllocator::Result& error);

}  // namespace plimsoll::internal
