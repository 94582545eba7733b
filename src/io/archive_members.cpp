#include "io/archive_members.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <variant>

#include "core/text.hpp"
#include "io/bad_input.hpp"
#include "io/file_names.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

/// How strongly a member's path claims that it is the archive's tensor.
enum class Claim { none, any_name, tensor_extension, named_like_folder, named_like_archive };

Claim claim_of(const fs::path& member, const std::string& archive_path) {
  const std::string file = lowercase(member.filename().string());
  const bool is_paperwork = file.starts_with("readme") || file.starts_with("licen");
  if (file.starts_with('.') || (is_paperwork && !has_tensor_extension(member))) {
    return Claim::none;
  }
  const std::string name = tensor_name(member);
  if (name == tensor_name(archive_path)) return Claim::named_like_archive;
  if (name == member.parent_path().filename()) return Claim::named_like_folder;
  return has_tensor_extension(member) ? Claim::tensor_extension : Claim::any_name;
}

struct Candidate {
  std::string path;
  std::variant<LoadedTensor, BadInput> content;
};

LoadedTensor unwrap(Candidate candidate) {
  const std::string where = fmt::format("in the archive's {}", excerpt(candidate.path));
  if (const auto* fault = std::get_if<BadInput>(&candidate.content)) {
    throw BadInput(fmt::format("{} ({})", fault->what(), where), fault->line());
  }
  return std::get<LoadedTensor>(std::move(candidate.content));
}

}  // namespace

// One pass cannot know what follows, so the best member so far is read, and dropped for a better.
LoadedTensor read_archived_tensor(
    ArchiveSource& archive, const std::string& archive_path,
    const std::function<LoadedTensor(const std::string&)>& read_member) {
  std::optional<Candidate> best;

  Claim best_claim = Claim::any_name;
  std::vector<std::string> rivals;
  std::vector<std::string> passed_over;
  while (const std::optional<std::string> path = archive.next_member()) {
    if (*path == "[Content_Types].xml" || *path == "mimetype") {
      throw BadInput("this is a workbook or an office document; save the sheet as CSV");
    }
    Claim claim = claim_of(*path, archive_path);
    if (claim < best_claim) {
      if (has_tensor_extension(*path) && claim != Claim::none)
        passed_over.push_back(excerpt(*path));
      continue;
    }
    Candidate candidate{*path, {}};
    try {
      candidate.content = read_member(*path);
    } catch (const NotATensor& fault) {
      if (!has_tensor_extension(*path)) continue;
      candidate.content = fault;
    } catch (const BadInput& fault) {
      candidate.content = fault;
      // Prose that is named like the archive can look like a faulty tensor.
      if (!has_tensor_extension(*path)) claim = Claim::any_name;
    }
    archive.drain();
    if (claim < best_claim) {
      passed_over.push_back(excerpt(*path));
      continue;
    }
    if (claim > best_claim) {
      passed_over.insert(passed_over.end(), rivals.begin(), rivals.end());
      rivals.clear();
    }
    rivals.push_back(excerpt(*path));
    best_claim = claim;
    best = std::move(candidate);
  }

  if (!best) throw BadInput("the archive holds no tensor");
  if (rivals.size() > 1) {
    throw BadInput(fmt::format("the archive holds several tensors, so unpack the one you want: {}",
                               fmt::join(rivals, ", ")));
  }
  LoadedTensor loaded = unwrap(std::move(*best));
  if (!passed_over.empty()) {
    loaded.remarks.push_back({Remark::Kind::note,
                              fmt::format("read the archive's {}, not its {}", rivals.front(),
                                          fmt::join(passed_over, ", ")),
                              0});
  }
  return loaded;
}

}  // namespace spbench
