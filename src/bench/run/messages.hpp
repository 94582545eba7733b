// What the supervisor and its worker send each other. Both are the same program, so a message is
// just its members' bytes. That also carries file names that are not UTF-8, which JSON cannot.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bench/plan/run_options.hpp"
#include "bench/plan/sweep_plan.hpp"
#include "bench/run/event.hpp"
#include "bench/run/progress.hpp"

namespace spbench {

/// The worker's first message: the options of each sweep.
using Briefing = std::vector<SpeltOptions>;

/// Each of its later ones.
struct Assignment {
  std::size_t sweep = 0;
  Job job;
  Progress progress;
};

/// `Message` is one of those two, an Event, or a list of records.
template <class Message>
std::string encode(const Message& message);

/// Throws ResourceError if the bytes are too few.
template <class Message>
Message decode(std::string_view bytes);

}  // namespace spbench
