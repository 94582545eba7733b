#include "data/collection/named_input.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/text.hpp"
#include "data/collection/fetch.hpp"
#include "data/generate/frostt_model.hpp"
#include "data/io/read_tensor.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view synthetic_prefix = "synthetic:";

struct SyntheticInput {
  const CatalogueEntry& tensor;
  double scale;

  fs::path path() const {
    return data_folder() / fmt::format("models-{}", model_version) /
           fmt::format("synthetic-{}-{}.tns", tensor.name, scale);
  }
};

SyntheticInput parse_synthetic_input(const std::string& input) {
  const std::string rest = input.substr(synthetic_prefix.size());
  const std::size_t colon = rest.find(':');
  double scale = 1;
  if (colon != std::string::npos) {
    const char* end = rest.data() + rest.size();
    if (std::from_chars(rest.data() + colon + 1, end, scale).ptr != end || !(scale > 0))
      throw InputError(excerpt(input) + " does not end in a scale, as synthetic:nips:0.1 does");
  }
  return {find_in_catalogue(rest.substr(0, colon)), scale};
}

void write_model(const SyntheticInput& named, Observer& observer) {
  const EntryView view =
      model_of(named.tensor, scaled_count(named.tensor, named.scale), default_seed);
  make_data_folder(named.path().parent_path());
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
  return (input.starts_with(frostt_prefix) || input.starts_with(suitesparse_prefix) ||
          input.starts_with(synthetic_prefix)) &&
         !fs::exists(input, ignored);
}

std::string locate_input(const std::string& input) {
  if (!is_named_input(input)) return input;
  return input.starts_with(synthetic_prefix) ? parse_synthetic_input(input).path()
                                             : fetched_path(find_remote_tensor(input));
}

std::string obtain_input(const std::string& input, Observer& observer) {
  std::string path = locate_input(input);
  std::error_code ignored;
  if (!is_named_input(input) || fs::exists(path, ignored)) return path;
  if (input.starts_with(synthetic_prefix)) {
    write_model(parse_synthetic_input(input), observer);
  } else {
    const RemoteTensor tensor = find_remote_tensor(input);
    fetch(tensor, {}, observer);
    observer.on_note(std::string(tensor.citation));
  }
  return path;
}

std::optional<std::size_t> foresee_order(const std::string& input, const ReadOptions& options) {
  std::error_code ignored;
  if (!is_named_input(input) || fs::exists(locate_input(input), ignored))
    return peek_order(locate_input(input), options);
  const bool is_model = input.starts_with(synthetic_prefix);
  return find_remote_tensor(is_model ? parse_synthetic_input(input).tensor.name : input).order;
}

}  // namespace spbench
