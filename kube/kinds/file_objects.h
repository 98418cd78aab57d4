#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kube/files/workload_file.h"
#include "kube/kinds/counted_workload.h"

namespace plimsoll::kube {

// The objects of custom kinds in a command's files, and those that they may refer to. They are read
// once all files have been, since an object may come before the one that it needs.
class FileObjects {
 public:
  struct Entry {
    KeptObject object;
    // How many workloads of Kubernetes' own kinds come before it.
    size_t position = 0;
    CountedWorkload workload;
  };

  explicit FileObjects(std::shared_ptr<const KindTable> table) : table_(std::move(table)) {}

  // For WorkloadFiles::take_first. True if the object is of no other use.
  bool Take(const Manifest& manifest, const WorkloadFiles& files);

  // In the order of the files. `home` is the namespace of those that name none. One that refers to
  // what neither the files nor `cluster` have is left out, with a remark.
  absl::StatusOr<std::vector<Entry>> Read(const std::string& home, ObjectSource& cluster,
                                          Remarks& remarks);

  bool has_workloads() const { return !entries_.empty(); }
  // All that was taken, once Read has run.
  ObjectSource& source() { return store_; }

 private:
  const std::shared_ptr<const KindTable> table_;
  std::vector<Entry> entries_;
  std::vector<KeptObject> all_;
  ObjectStore store_;
};

}  // namespace plimsoll::kube
