#include "collection/named_input.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/text.hpp"
#include "collection/fetch.hpp"
#include "generate/frostt_model.hpp"
#include "io/read_tensor.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view frostt_prefix = "frostt:";
constexpr std::string_view synthetic_prefix = "synthetic:";

struct NamedInput {
  const CatalogueEntry& tensor;
  std::optional<double> scale;  ///< Empty for the real one.

  fs::path path() const {
    if (!scale) return fetched_path(tensor);
    return data_folder() / fmt::format("synthetic-{}-{}.tns", tensor.name, *scale);
  }
};

NamedInput parse_named_input(const std::string& input) {
  const std::string rest = input.substr(input.find(':') + 1);
  if (input.starts_with(frostt_prefix)) return {find_in_catalogue(rest), std::nullopt};
  const std::size_t colon = rest.find(':');
  double scale = 1;
  if (colon != std::string::npos) {
    const char* end = rest.data() + rest.size();
    if (std::from_chars(rest.data() + colon + 1, end, scale).ptr != end || !(scale > 0))
      throw InputError(excerpt(input) + " does not end in a scale, as synthetic:nips:0.1 does");
  }
  return {find_in_catalogue(rest.substr(0, colon)), scale};
}

void write_model(const NamedInput& named, Observer& observer) {
  const EntryView view = model_of(named.tensor, scaled_count(named.tensor, named.scale.value_or(1)),
                                  RunOptions().seed);
  make_data_folder(data_folder());
  require_disk_space(view, named.path());
  observer.on_note(
      fmt::format("writing {}, a synthetic model and not FROSTT's data", named.path().string()));
  ByteSink sink(named.path());
  write_tensor(view, FileForm::frostt, sink);
  sink.finish();
}

}  // namespace

bool is_named_input(const std::string& input) {
  std::error_code ignored;
  return (input.starts_with(frostt_prefix) || input.starts_with(synthetic_prefix)) &&
         !fs::exists(input, ignored);
}

std::string locate_input(const std::string& input) {
  return is_named_input(input) ? parse_named_input(input).path().string() : input;
}

std::string obtain_input(const std::string& input, Observer& observer) {
  std::string path = locate_input(input);
  std::error_code ignored;
  if (!is_named_input(input) || fs::exists(path, ignored)) return path;
  const NamedInput named = parse_named_input(input);
  if (named.scale) {
    write_model(named, observer);
  } else {
    fetch(named.tensor, {}, observer);
    observer.on_note(frostt_citation);
  }
  return path;
}

std::optional<std::size_t> foresee_order(const std::string& input, const ReadOptions& options) {
  const std::optional<std::size_t> order = peek_order(locate_input(input), options);
  if (order || !is_named_input(input)) return order;
  const CatalogueEntry& tensor = parse_named_input(input).tensor;
  return tensor.dims.empty() ? tensor.model.matmul.size() : tensor.dims.size();
}

}  // namespace spbench
