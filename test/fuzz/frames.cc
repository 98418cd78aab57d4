// Lists and watches. An input is a byte each for the kind, the form and the size of a chunk, and
// then the bytes of that form.

#include "kube/files/snapshot_file.h"
#include "kube/watch/json_store.h"
#include "kube/watch/kind_collection.h"
#include "kube/watch/list_watch.h"
#include "kube/watch/state_sink.h"
#include "test/fuzz/target.h"
#include "test/harness/files.h"

namespace plimsoll::fuzz {
namespace {

// A bare object gets its frame from us, since few mutations would keep all the lengths right.
enum Form : char { kObject, kWatch, kPage, kJsonWatch, kForms };

std::string InEnvelope(const std::string& payload) {
  k8s::Envelope envelope;
  envelope.set_payload(payload);
  return std::string(kube::kProtobufPrefix) + envelope.SerializeAsString();
}

std::string FrameOf(const std::string& object) {
  k8s::AnyObject version;
  version.mutable_metadata()->set_resource_version("2");
  k8s::WatchEvent event;
  event.set_type("ADDED");
  event.mutable_object()->set_raw(InEnvelope(object + version.SerializeAsString()));
  const std::string bytes = event.SerializeAsString();
  std::string frame;
  for (const int shift : {24, 16, 8, 0}) frame += static_cast<char>(bytes.size() >> shift);
  return frame + bytes;
}

std::string PageOf(const std::vector<std::string>& objects) {
  k8s::List list;
  list.mutable_metadata()->set_resource_version("1");
  for (const std::string& object : objects) list.add_items(object);
  return InEnvelope(list.SerializeAsString());
}

bool Reply(kube::ListWatch& watch, absl::string_view body, size_t chunk) {
  watch.Begin();
  for (size_t at = 0; at < body.size() && watch.Receive(body.substr(at, chunk));) at += chunk;
  return watch.End({}, absl::Seconds(1)).problem.ok();
}

// Whether it was all taken, and the pods that are then bound.
std::pair<bool, size_t> Follow(Kind kind, Form form, absl::string_view bytes, size_t chunk) {
  kube::StateSink sink;
  kube::JsonStore<std::string> store([](const kube::ApiJson& object) { return object.dump(); });
  std::unique_ptr<kube::Collection> collection = std::make_unique<kube::KindCollection>(kind, sink);
  if (form == kJsonWatch) collection = std::make_unique<kube::JsonCollection>("/", store);
  kube::ListWatch watch(std::move(collection), kube::ListFrom::kCache, /*seed=*/1);
  if (form != kPage) {
    Require(Reply(watch,
                  form == kJsonWatch ? R"({"metadata": {"resourceVersion": "1"}, "items": []})"
                                     : PageOf({}),
                  chunk),
            "an empty list is read");
  }
  const bool is_taken = Reply(watch, form == kObject ? FrameOf(std::string(bytes)) : bytes, chunk);
  const std::shared_ptr<const Snapshot> snapshot = sink.Publish();
  Exercise(*snapshot);
  return {is_taken, snapshot->bound_pods + store.All().size()};
}

void ReadFrames(absl::string_view input) {
  if (input.size() < 3) return;
  const auto byte = [&](size_t at) { return static_cast<unsigned char>(input[at]); };
  const Kind kind = kAllKinds.at(byte(0) % kAllKinds.size());
  const auto form = static_cast<Form>(byte(1) % kForms);
  Require(Follow(kind, form, input.substr(3), 1 + byte(2)) ==
              Follow(kind, form, input.substr(3), size_t{1} << 30),
          "where the chunks end makes no difference");
}

class SeedSink final : public kube::ListSink {
 public:
  void StartList(Kind /*kind*/) override {}
  void Hide(Kind /*kind*/) override {}
  absl::Status AddToList(Kind kind, kube::Decode decode) override {
    const auto keep = [&](google::protobuf::Message& message) {
      absl::Status status = decode(message);
      const std::string object = message.SerializeAsString();
      for (const auto& [form, bytes] :
           {std::pair(kObject, object), std::pair(kWatch, FrameOf(object)),
            std::pair(kPage, PageOf({object}))})
        seeds.push_back(std::string{static_cast<char>(kind), form, 7} + bytes);
      return status;
    };
    return kube::ReadClusterObject(kind, keep).status();
  }

  std::vector<std::string> seeds = {
      std::string{0, kJsonWatch, 7} +
          R"({"type": "ADDED", "object": {"metadata": {"resourceVersion": "2"}}})"
          "\n",
      std::string{0, kJsonWatch, 7} +
          R"({"type": "ERROR", "object": {"code": 410, "message": "old"}})"
          "\n"};
};

std::vector<std::string> FrameSeeds() {
  SeedSink sink;
  for (const char* file : {"examples/cluster.yaml", "test/formats/snapshot-1.yaml",
                           "test/formats/snapshot-1-scaling.yaml"})
    Require(kube::ReadDump({test::SourcePath(file)}, kAllKinds, sink).ok(),
            "the examples can be read");
  return sink.seeds;
}

}  // namespace

Target Frames() { return {&ReadFrames, &FrameSeeds}; }

}  // namespace plimsoll::fuzz
