#include "bench/plan/sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "base/text.hpp"
#include "base/timing/statistics.hpp"
#include "data/collection/named_input.hpp"
#include "data/io/text/numbers.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/backends/plugin/user_plugin.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

struct SourcePart {
  std::string_view key;
  std::string_view words;
};

constexpr SourcePart tensor_part{"tensor", "the tensor's file"};
constexpr SourcePart operand_part{"x", "the file of --x"};
constexpr SourcePart second_part{"with", "the file of --with"};
constexpr SourcePart plugin_part{"plugin", "the plugin"};
constexpr SourcePart compiler_part{"compiler", "the compiler"};
constexpr SourcePart flags_part{"flags", "the compiler flags"};
constexpr SourcePart warmup_part{"warmup", "--warmup"};
// A record that has more of one of these than is asked for still stands.
constexpr SourcePart samples_part{"samples", "the number of samples"};
constexpr SourcePart time_part{"min-time", "--min-time"};
constexpr SourcePart rounds_part{"rounds", "--rounds"};
constexpr SourcePart counters_part{"counters", "--counters"};

std::string short_hash(std::string_view text) {
  return fmt::format("{:08x}", XXH3_64bits(text.data(), text.size()) >> 32);
}

/// By the content, which survives a copy. A large file would take too long to read, so its size and
/// its time of change stand in. Empty unless it is a regular file.
std::string stamp_file(const std::string& path) {
  constexpr std::uintmax_t most_bytes_read = 64 << 20;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || path == "-") return "";
  if (size > most_bytes_read)
    return short_hash(
        fmt::format("{} {}", size, fs::last_write_time(path, error).time_since_epoch().count()));
  std::ifstream file(path, std::ios::binary);
  if (!file) return "";
  std::string piece(std::size_t{1} << 16, '\0');
  XXH64_hash_t hash = 0;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
    hash = XXH3_64bits_withSeed(piece.data(), static_cast<std::size_t>(file.gcount()), hash);
  return short_hash(std::to_string(hash));
}

std::string stamp_in(const std::string& sources, SourcePart part) {
  const std::string start = fmt::format(" {}=", part.key);
  const std::size_t found = (' ' + sources).find(start);
  if (found == std::string::npos) return "";
  const std::size_t first = found + start.size() - 1;
  return sources.substr(first, sources.find(' ', first) - first);
}

}  // namespace

const std::string& Sources::stamp_of(const std::string& path) {
  std::string& stamp = files_[path];
  // A named input may have been fetched since.
  if (stamp.empty()) stamp = stamp_file(path);
  return stamp;
}

void Sources::look_at(const std::string& input) { stamp_of(locate_input(input)); }

const std::string& Sources::stamp_of_plugin(const Variant& variant) {
  std::string& stamp = plugins_[std::string(variant.name)];
  if (!stamp.empty()) return stamp;
  if (variant.script) {
    std::string stamps = options_.python;
    for (const std::string& file : variant.script->files()) stamps += stamp_of(file);
    return stamp = short_hash(stamps);
  }
  const std::string& path = std::ranges::find(options_.plugins, variant.name, plugin_name)->path;
  std::string stamps = stamp_of(path);
  if (!variant.is_prebuilt) {
    if (compiler_.fault()) return stamp;
    // The flags may name more sources, or a static library.
    const std::vector<std::string> flags = split_words(options_.plugin_flags);
    for (const std::string& word : flags) stamps += stamp_of(word);
    for (const std::string& header : compiler_.files_included_by(path, flags))
      stamps += stamp_of(header);
  }
  return stamp = short_hash(stamps);
}

std::string Sources::describe(const std::string& input, const Case& which) {
  const Variant& variant = *which.kernel.variant;
  std::vector<std::string> parts;
  const auto add = [&](SourcePart part, const std::string& stamp) {
    if (!stamp.empty()) parts.push_back(fmt::format("{}={}", part.key, stamp));
  };
  add(tensor_part, stamp_of(locate_input(input)));
  if (!options_.operand_file.empty())
    add(operand_part, stamp_of(locate_input(options_.operand_file)));
  if (!options_.with.empty() && which.op->primitive->contracts)
    add(second_part, stamp_of(locate_input(options_.with)));
  if (is_users(variant) || variant.script) add(plugin_part, stamp_of_plugin(variant));
  if (variant.device == Device::cpu && !variant.is_prebuilt && !compiler_.fault()) {
    add(compiler_part, short_hash(compiler_.description()));
    const std::string more = is_users_source(variant) ? options_.plugin_flags : "";
    add(flags_part, short_hash(join_words(split_words(compiler_.users_flags() + ' ' + more))));
  }
  const SamplingOptions& sampling = options_.sampling;
  add(samples_part, fmt::to_string(sampling.samples.value_or(fewest_samples_for_interval)));
  add(time_part, fmt::to_string(sampling.samples ? 0 : sampling.min_seconds));
  add(rounds_part, fmt::to_string(options_.rounds));
  add(warmup_part, fmt::to_string(sampling.warmup_calls));
  add(counters_part, options_.counters ? "1" : "0");
  return fmt::to_string(fmt::join(parts, " "));
}

std::optional<std::string> changed_source(const Record& record, const std::string& now) {
  // An earlier release's record does not say what was asked for, but shows the samples it took.
  const std::string before =
      fmt::format("{} samples={} counters={:d}", record.sources.value_or(""),
                  record.samples.value_or(INT32_MAX), record.cycles.has_value());
  for (const SourcePart part : {tensor_part, operand_part, second_part, compiler_part, flags_part,
                                plugin_part, warmup_part}) {
    const std::string old_stamp = stamp_in(before, part);
    const std::string new_stamp = stamp_in(now, part);
    if (!old_stamp.empty() && !new_stamp.empty() && old_stamp != new_stamp)
      return std::string(part.words);
  }
  for (const SourcePart part : {samples_part, time_part, rounds_part, counters_part}) {
    const std::optional<double> had = try_real(stamp_in(before, part));
    if (had && had < try_real(stamp_in(now, part))) return std::string(part.words);
  }
  return std::nullopt;
}

}  // namespace spbench
