#include "data/collection/fetch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "base/system/cache.hpp"
#include "base/system/file_lock.hpp"
#include "base/text.hpp"
#include "data/collection/download.hpp"
#include "data/io/bytes/gzip_source.hpp"
#include "data/io/read_tensor.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

std::string given_or(const std::string& given, const char* variable) {
  const char* value = std::getenv(variable);
  return given.empty() && value != nullptr ? value : given;
}

std::vector<std::string> addresses_of(const RemoteTensor& tensor, const FetchOptions& options) {
  const std::string mirror = given_or(options.mirror, "SPBENCH_MIRROR");
  if (mirror.empty()) return {tensor.url};
  const std::string folder = mirror.ends_with('/') ? mirror : mirror + '/';
  std::vector<std::string> urls;
  for (const std::string& path : tensor.mirror_paths) urls.push_back(folder + path);
  return urls;
}

/// The collections list no checksums, so gzip's own must do. Throws InputError.
LoadedTensor verify_archive(const std::string& path, Observer& observer) {
  {
    const auto file = open_file(path, [](Index, std::optional<Index>) {});
    if (!looks_like_gzip(PeekableSource(*file).peek(4))) throw InputError("it is not gzip data");
  }
  ReadSettings settings;
  settings.keeps_entries = false;
  return read_tensor_file(path, settings, [&](Index done, std::optional<Index> total) {
    observer.on_load_progress(fs::path(path).filename(), done, total);
  });
}

void compare_with_catalogue(const LoadedTensor& loaded, const RemoteTensor& tensor,
                            Observer& observer) {
  if (!tensor.dims.empty() && loaded.tensor.sizes != tensor.dims) {
    observer.on_warning(fmt::format("{}: its shape is {}, but the catalogue says {}", tensor.name,
                                    shape_text(loaded.tensor.sizes), shape_text(tensor.dims)));
  }
  if (tensor.nnz > 0 && loaded.listed_entries != tensor.nnz) {
    observer.on_warning(fmt::format("{}: it has {}, but the catalogue says {}", tensor.name,
                                    counted(loaded.listed_entries, "entry", "entries"),
                                    with_commas(tensor.nnz)));
  }
}

LoadedTensor download_verified(const std::string& url, const PartFile& part, Observer& observer) {
  const bool resumes = part.size() > 0;
  download(url, part, observer);
  try {
    return verify_archive(part.path, observer);
  } catch (const InputError& error) {
    part.clear();
    if (!resumes)
      throw ResourceError(fmt::format("{} served a bad archive: {}", url, error.what()));
  }
  observer.on_note(
      url +
      ": the part that was downloaded earlier does not fit the rest, so the download starts again");
  return download_verified(url, part, observer);
}

LoadedTensor download_from_any(const RemoteTensor& tensor, const FetchOptions& options,
                               const PartFile& part, Observer& observer) {
  std::string refusals;
  for (const std::string& url : addresses_of(tensor, options)) {
    observer.on_note(
        fmt::format("fetching {} into {}", url, fs::path(part.path).parent_path().string()));
    try {
      return download_verified(url, part, observer);
    } catch (const NotOnServer& refusal) {
      refusals += refusals.empty() ? "" : "; ";
      refusals += refusal.what();
    }
  }
  throw ResourceError(refusals.append(tensor.advice_if_missing));
}

}  // namespace

fs::path data_folder(const FetchOptions& options) {
  const std::string folder = given_or(options.folder, "SPBENCH_DATA");
  return folder.empty() ? cache_folder() / "tensors" : fs::path(folder);
}

void make_data_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw ResourceError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
}

fs::path fetched_path(const RemoteTensor& tensor, const FetchOptions& options) {
  return data_folder(options) / tensor.file;
}

fs::path fetch(const RemoteTensor& tensor, const FetchOptions& options, Observer& observer) {
  fs::path path = fetched_path(tensor, options);
  std::error_code ignored;
  if (fs::exists(path, ignored)) return path;
  make_data_folder(path.parent_path());
  const std::string part_path = path.string() + ".part";
  const auto file = open_locked(part_path, [&] {
    observer.on_note(fmt::format("waiting for another process that is fetching {}", tensor.name));
  });
  if (fs::exists(path, ignored)) {
    fs::remove(part_path, ignored);
    return path;
  }

  const PartFile part{*file, part_path};
  try {
    compare_with_catalogue(download_from_any(tensor, options, part, observer), tensor, observer);
  } catch (const Error&) {
    if (part.size() == 0) fs::remove(part_path, ignored);
    throw;
  }
  if (fdatasync(file->get()) != 0 || rename(part_path.c_str(), path.c_str()) != 0)
    throw ResourceError(cannot_write(path));
  return path;
}

}  // namespace spbench
