#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <stop_token>
#include <string>

namespace plimsoll::kube {

// Limits the exec plugins that run at once, since each may be an interpreter of 100 MB. They start
// in the order of their asking, one at a time for each cluster. For any number of threads.
class PluginSlots {
  struct Asker {
    std::string cluster;
    bool is_running = false;
  };

 public:
  explicit PluginSlots(size_t most) : most_(most) {}

  class Slot {
   public:
    // Waits until one is free, or a stop is requested.
    Slot(PluginSlots& slots, std::string cluster, const std::stop_token& stop);
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

    // Whether another cluster's plugin is waiting for a slot.
    bool IsWanted() const;

   private:
    PluginSlots& slots_;
    std::list<Asker>::iterator self_;
  };

 private:
  // The first that waits and whose cluster runs no plugin, or the end.
  std::list<Asker>::iterator NextInLine();

  const size_t most_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Asker> askers_;
  size_t running_ = 0;
};

}  // namespace plimsoll::kube
