#include "io/read_tensor.hpp"

#include <fmt/format.h>

#include "io/archive_members.hpp"
#include "io/bad_input.hpp"
#include "io/file_names.hpp"
#include "io/gzip_source.hpp"
#include "io/ktensor.hpp"
#include "io/shared_source.hpp"
#include "io/splatt_binary.hpp"
#include "io/text_reader.hpp"

namespace spbench {
namespace {

constexpr int most_wrappers = 4;

void refuse_other_than_text(std::string_view head) {
  const bool has_wide_characters = head.size() >= 4 && (head[0] == 0) != (head[1] == 0) &&
                                   (head[0] == 0) == (head[2] == 0) &&
                                   (head[1] == 0) == (head[3] == 0);
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") || has_wide_characters) {
    throw BadInput("the text is UTF-16; save it as UTF-8 or ASCII", 1);
  }
  if (head.find('\0') != std::string_view::npos) {
    throw NotATensor("this is binary data, but neither an archive nor SPLATT's binary form");
  }
}

LoadedTensor read_content(ByteSource& bytes, const std::string& name, const ReadSettings& settings,
                          int wrappers);

LoadedTensor read_gzip(PeekableSource& source, const std::string& name,
                       const ReadSettings& settings, int wrappers) {
  GzipSource inflated(source);
  try {
    return read_content(inflated, name, settings, wrappers);
  } catch (const BadInput& fault) {
    // Damage first shows as a garbled line; only the checksum at the end names the true cause.
    if (fault.line() != 0) inflated.drain();
    throw;
  }
}

LoadedTensor read_container(PeekableSource& source, const Container& container,
                            const std::string& name, const ReadSettings& settings, int wrappers) {
  ArchiveSource archive(source, container);
  if (!container.has_members) {
    MemorySource nothing("");
    return archive.next_member() ? read_content(archive, name, settings, wrappers)
                                 : read_content(nothing, name, settings, wrappers);
  }
  LoadedTensor loaded = read_archived_tensor(archive, name, [&](const std::string& member) {
    return read_content(archive, member, settings, wrappers);
  });
  source.drain();
  return loaded;
}

LoadedTensor read_content(ByteSource& bytes, const std::string& name, const ReadSettings& settings,
                          int wrappers) {
  if (wrappers > most_wrappers) throw BadInput("archives are nested too deeply");
  PeekableSource source(bytes);
  constexpr std::size_t head_size = 512;
  const std::string_view head = source.peek(head_size).substr(0, head_size);
  if (looks_like_gzip(head)) return read_gzip(source, name, settings, wrappers + 1);
  if (const auto container = recognize_container(head)) {
    return read_container(source, *container, name, settings, wrappers + 1);
  }
  if (settings.dialect == Dialect::splatt ||
      (settings.dialect == Dialect::automatic && looks_like_splatt_binary(head))) {
    return read_splatt_binary(source, settings);
  }
  refuse_other_than_text(head);
  if (settings.is_operand && looks_like_ktensor(head))
    return {.tensor = {}, .remarks = {}, .ktensor = read_ktensor(source)};
  return read_text(source, settings);
}

std::string located(const std::string& name, Index line, std::string_view text) {
  return line == 0 ? fmt::format("{}: {}", name, text) : fmt::format("{}:{}: {}", name, line, text);
}

}  // namespace

LoadedTensor read_tensor(ByteSource& source, const std::string& name,
                         const ReadSettings& settings) {
  try {
    LoadedTensor loaded = read_content(source, name, settings, 0);
    for (Remark& remark : loaded.remarks) remark.text = located(name, remark.line, remark.text);
    return loaded;
  } catch (const BadInput& fault) {
    throw InputError(located(name, fault.line(), fault.what()));
  }
}

LoadedTensor read_tensor_file(const std::string& path, const ReadSettings& settings,
                              const ProgressCallback& on_progress) {
  std::optional<double> fraction;
  const Ranks& ranks = *settings.ranks;
  const auto file = open_for_ranks(path, ranks, [&](Index done, std::optional<Index> total) {
    if (total && done > 0 && ranks.parts() == 1)
      fraction = static_cast<double>(done) / static_cast<double>(*total);
    if (on_progress) on_progress(done, total);
  });
  const std::string name = display_name(path);
  try {
    return read_tensor(*file, name, settings);
  } catch (const OutOfMemory& shortage) {
    if (!fraction) throw OutOfMemory(name + ": what has been read so far", shortage.needed_bytes());
    throw OutOfMemory(
        fmt::format("{}: going by its first {:.3g}%, loading it", name, *fraction * 100),
        shortage.needed_bytes() / *fraction);
  }
}

std::optional<std::size_t> peek_order(const std::string& path, const ReadOptions& options) {
  std::error_code ignored;
  if (path == "-" || !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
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
  } catch (const std::exception&) {
    // A fault is left for the load to report.
    return order;
  }
  return order;
}

}  // namespace spbench
