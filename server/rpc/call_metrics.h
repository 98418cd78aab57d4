#pragma once

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <string>

#include "absl/time/time.h"

namespace plimsoll::server {

// One RPC's series, under Karmada's metric names.
class CallMetrics {
 public:
  // `registry` must outlive this.
  CallMetrics(prometheus::Registry& registry, std::string method);

  const std::string& method() const { return method_; }
  void Record(bool succeeded, absl::Duration took) const;

 private:
  struct Series {
    prometheus::Counter& calls;
    prometheus::Histogram& seconds;
  };
  Series Register(prometheus::Registry& registry, const std::string& result) const;

  std::string method_;
  Series success_;
  Series error_;
};

}  // namespace plimsoll::server
