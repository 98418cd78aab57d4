#pragma once

namespace plimsoll {

// Sends gRPC's own messages, such as failed handshakes, through Log, so that JSON logs stay JSON.
// They appear from `min_verbosity`. From gRPC 1.65, which has no such hook, this does nothing.
void RouteGrpcLogs(int min_verbosity);

}  // namespace plimsoll
