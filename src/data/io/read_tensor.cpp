#include "data/io/read_tensor.hpp"

#include <fmt/format.h>

#include "base/wording.hpp"
#include "data/io/archive_members.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/io/bytes/foreign_formats.hpp"
#include "data/io/bytes/gzip_source.hpp"
#include "data/io/bytes/shared_source.hpp"
#include "data/io/dialects/ktensor.hpp"
#include "data/io/dialects/npy.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/table/read_table.hpp"
#include "data/io/text/text_reader.hpp"

namespace spbench {
namespace {

constexpr int most_wrappers = 4;

LoadedTensor read_content(ByteSource& bytes, const ReadSettings& settings, int wrappers);

LoadedTensor read_gzip(PeekableSource& source, const ReadSettings& settings, int wrappers) {
  GzipSource inflated(source);
  try {
    return read_content(inflated, settings, wrappers);
  } catch (const BadInput& fault) {
    // Damage first shows as a garbled line; only the checksum at the end names the true cause.
    if (fault.line() != 0) inflated.drain();
    throw;
  }
}

LoadedTensor read_container(PeekableSource& source, const Container& container,
                            const ReadSettings& settings, int wrappers) {
  ArchiveSource archive(source, container);
  if (!container.has_members) {
    MemorySource nothing("");
    return archive.next_member() ? read_content(archive, settings, wrappers)
                                 : read_content(nothing, settings, wrappers);
  }
  LoadedTensor loaded = read_archived_tensor(archive, settings.path, [&](const std::string& path) {
    ReadSettings for_member = settings;
    for_member.path = path;
    for_member.is_pipe = false;
    return read_content(archive, for_member, wrappers);
  });
  source.drain();
  return loaded;
}

LoadedTensor read_dense_array(PeekableSource& source, const ReadSettings& settings) {
  if (settings.is_operand) return read_dense_npy(source);
  // It may as well be a list of edges or of entries as a matrix.
  throw NotATensor("this is a dense NumPy array" + for_command_line(", which only --x takes") +
                   "; write a sparse matrix with scipy.sparse.save_npz");
}

LoadedTensor read_content(ByteSource& bytes, const ReadSettings& settings, int wrappers) {
  if (wrappers > most_wrappers) throw BadInput("archives are nested too deeply");
  PeekableSource source(bytes);
  constexpr std::size_t head_size = std::size_t{1} << 15;
  const std::string_view head = source.peek(head_size).substr(0, head_size);
  if (looks_like_gzip(head)) return read_gzip(source, settings, wrappers + 1);
  const std::optional<Container> container = recognize_container(head);
  const bool may_be_npz = head.starts_with("PK");
  const DialectReader* reader =
      settings.table || (container && !may_be_npz) ? nullptr : find_reader(head, settings);
  if (container && (reader == nullptr || reader->id != Dialect::npz))
    return read_container(source, *container, settings, wrappers + 1);
  if (looks_like_npy(head)) return read_dense_array(source, settings);
  if (reader == nullptr || !reader->is_binary) refuse_other_than_text(head);
  if (reader != nullptr) {
    LoadedTensor loaded = reader->read_file(source, settings);
    loaded.dialect = reader->id;
    return loaded;
  }
  if (settings.table) return read_table(source, *settings.table);
  if (settings.is_operand && looks_like_ktensor(head))
    return {.tensor = {}, .remarks = {}, .ktensor = read_ktensor(source)};
  return read_text(source, settings);
}

/// Only the first process need see the file.
bool is_pipe(const std::string& path, const Processes& processes) {
  std::error_code ignored;
  return processes.gather(path == "-" || !std::filesystem::is_regular_file(path, ignored) ? 1 : 0)
             .front() == 1;
}

std::string located(const std::string& name, Index line, std::string_view text) {
  return line == 0 ? fmt::format("{}: {}", name, text) : fmt::format("{}:{}: {}", name, line, text);
}

}  // namespace

LoadedTensor read_tensor(ByteSource& source, const std::string& name, ReadSettings settings) {
  settings.path = name;
  try {
    LoadedTensor loaded = read_content(source, settings, 0);
    for (Remark& remark : loaded.remarks) remark.text = located(name, remark.line, remark.text);
    return loaded;
  } catch (const BadInput& fault) {
    throw InputError(located(name, fault.line(), fault.what()));
  }
}

LoadedTensor read_tensor_file(const std::string& path, ReadSettings settings,
                              const ProgressCallback& on_progress) {
  std::optional<double> fraction;
  const Processes& processes = *settings.processes;
  const auto file = open_for_ranks(path, processes, [&](Index done, std::optional<Index> total) {
    if (total && done > 0 && processes.parts() == 1)
      fraction = static_cast<double>(done) / static_cast<double>(*total);
    if (on_progress) on_progress(done, total);
  });
  const std::string name = display_name(path);
  settings.is_pipe = is_pipe(path, processes);
  try {
    return read_tensor(*file, name, settings);
  } catch (const OutOfMemory& shortage) {
    if (!fraction) throw OutOfMemory(name + ": what has been read so far", shortage.needed_bytes());
    throw OutOfMemory(fmt::format("{}: judging by the first {:.3g}% of the file, loading it", name,
                                  *fraction * 100),
                      shortage.needed_bytes() / *fraction);
  }
}

std::optional<std::size_t> peek_order(const std::string& path, const ReadOptions& options) {
  std::error_code ignored;
  if (path == "-" || std::filesystem::is_other(path, ignored)) return std::nullopt;
  // Not an Error, so that no layer of the reader goes on to verify a checksum.
  struct Found : std::exception {};
  std::optional<std::size_t> order;
  ReadSettings settings{options};
  settings.on_order = [&](std::size_t found) {
    order = found;
    throw Found();
  };
  try {
    read_tensor_file(path, settings);
  } catch (const Found&) {
    return order;
  }
  return order;
}

}  // namespace spbench
