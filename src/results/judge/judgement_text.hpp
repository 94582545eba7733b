#pragma once

#include <string>

#include "base/wrapping.hpp"
#include "results/judge/judgement.hpp"

namespace spbench {

// For people, the gravest cases come first.
std::string judgement_as_table(const Judgement& judgement, TextStyle style);
std::string judgement_as_markdown(const Judgement& judgement,
                                  const std::vector<std::string>& warnings);

std::string judgement_as_json(const Judgement& judgement);

/// "Failed: 1 slower, 3 same." It says "Passed" only if every case is settled.
std::string summarize_judgement(const Judgement& judgement);

}  // namespace spbench
