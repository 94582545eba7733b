#include "data/io/archive_members.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>
#include <variant>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/io/bytes/foreign_formats.hpp"
#include "data/io/dialects/registry.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

/// How strongly a member's path claims that it is the archive's tensor.
enum class Claim { none, any_name, tensor_extension, named_like_folder, named_like_archive };

/// KONECT calls its graphs out.NAME.
bool is_named_like_tensor(const fs::path& member) {
  return has_dialect_extension(member) || member.filename().string().starts_with("out.");
}

Claim claim_of(const fs::path& member, const std::string& archive_path) {
  const std::string file = lowercase(member.filename().string());
  const bool is_paperwork = file.starts_with("readme") || file.starts_with("licen");
  if (file.starts_with('.') || (is_paperwork && !is_named_like_tensor(member))) return Claim::none;
  const std::string name = tensor_name(member);
  if (name == tensor_name(archive_path)) return Claim::named_like_archive;
  if (name == member.parent_path().filename()) return Claim::named_like_folder;
  return is_named_like_tensor(member) ? Claim::tensor_extension : Claim::any_name;
}

/// SuiteSparse packs a right-hand side NAME_b.mtx, a solution NAME_x.mtx and the like beside the
/// matrix NAME. Such a companion must not be timed in the matrix's place, even if it alone is
/// readable.
class Companions {
 public:
  void add_member(const fs::path& member) {
    if (content_extension(member) != ".txt") members_[stem_of(member)].push_back(member);
  }

  /// True if `member` is the companion of one that has been seen.
  bool has_principal(const fs::path& member) const {
    const std::string extension = content_extension(member);
    if (extension != ".mtx" && extension != ".rb") return false;
    const std::string stem = stem_of(member);
    for (auto cut = stem.find('_'); cut != std::string::npos; cut = stem.find('_', cut + 1)) {
      const auto found = members_.find(stem.substr(0, cut));
      if (found == members_.end()) continue;
      const std::string suffix = stem.substr(cut + 1);
      const bool is_usual = suffix == "b" || suffix == "x" || suffix == "coord";
      for (const std::string& other : found->second) {
        if (is_usual || has_dialect_extension(other) || content_extension(other) == ".mat")
          return true;
      }
    }
    return false;
  }

 private:
  static std::string stem_of(const fs::path& member) {
    return member.parent_path() / tensor_name(member);
  }

  std::map<std::string, std::vector<std::string>> members_;
};

std::string list_members(std::span<const std::string> paths) {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> names;
  for (const std::string& path : paths.first(std::min(paths.size(), most_named)))
    names.push_back(excerpt(path));
  const std::string list = fmt::to_string(fmt::join(names, ", "));
  return paths.size() > most_named ? fmt::format("{} and {} more", list, paths.size() - most_named)
                                   : list;
}

/// It breaks a tie between equal claims. The rarer extensions also name files that are no tensor,
/// as .rb does Ruby's.
enum class Extension { unknown, rare_and_unreadable, rare, usual };
using Rank = std::pair<Claim, Extension>;

Extension extension_of_member(const std::string& path) {
  if (form_of(path).value_or(FileForm::npz) != FileForm::npz) return Extension::usual;
  return is_named_like_tensor(path) ? Extension::rare : Extension::unknown;
}

struct Candidate {
  std::string path;
  Rank rank;
  std::variant<LoadedTensor, BadInput> content;
};

BadInput in_member(const BadInput& fault, const std::string& path) {
  return BadInput(fmt::format("{} (in the archive's {})", fault.what(), excerpt(path)),
                  fault.line());
}

/// Keeps the member with the best claim so far, since one pass cannot know what follows.
class Contest {
 public:
  explicit Contest(const MemberReader& read_member) : read_member_(read_member) {}

  /// Returns whether it read the member.
  bool consider(const std::string& path, Claim claim) {
    companions_.add_member(path);
    const auto is_companion = [&](const std::string& member) {
      return companions_.has_principal(member);
    };
    if (rank_to_match().first < Claim::named_like_archive &&
        std::ranges::all_of(leaders_, is_companion))
      dismiss_leaders();
    const Rank rank(claim, extension_of_member(path));
    const bool competes =
        rank >= rank_to_match() && (claim == Claim::named_like_archive || !is_companion(path));
    if (competes) {
      read(path, rank);
    } else if (claim >= Claim::tensor_extension) {
      passed_over_.push_back(path);
    }
    return competes;
  }

  LoadedTensor take_winner() {
    if (!best_) {
      throw BadInput(no_tensor_ ? fmt::format("the archive holds no tensor: {}", no_tensor_->what())
                                : "the archive holds no tensor");
    }
    if (leaders_.size() > 1) {
      throw BadInput(
          fmt::format("the archive holds several tensors, so unpack the one you want: {}",
                      list_members(leaders_)));
    }
    if (const auto* fault = std::get_if<BadInput>(&best_->content))
      throw in_member(*fault, best_->path);
    LoadedTensor loaded = std::get<LoadedTensor>(std::move(best_->content));
    if (!passed_over_.empty()) {
      loaded.remarks.push_back({Remark::Kind::note,
                                fmt::format("read the archive's {}, not its {}",
                                            excerpt(best_->path), list_members(passed_over_)),
                                0});
    }
    return loaded;
  }

 private:
  Rank rank_to_match() const {
    return best_ ? best_->rank : Rank(Claim::any_name, Extension::unknown);
  }

  void dismiss_leaders() {
    passed_over_.insert(passed_over_.end(), leaders_.begin(), leaders_.end());
    leaders_.clear();
    best_.reset();
  }

  void read(const std::string& path, Rank rank) {
    try {
      enter({path, rank, read_member_(path)});
    } catch (const BadInput& fault) {
      if (rank.second == Extension::usual) {
        enter({path, rank, fault});
      } else if (dynamic_cast<const NotATensor*>(&fault) != nullptr) {
        if (!no_tensor_ || content_extension(path) != ".txt") no_tensor_ = in_member(fault, path);
      } else if (rank.second == Extension::rare) {
        enter({path, {rank.first, Extension::rare_and_unreadable}, fault});
      } else {
        // Prose that is named like the archive can look like a faulty tensor.
        enter({path, {Claim::any_name, Extension::unknown}, fault});
      }
    }
  }

  void enter(Candidate candidate) {
    if (candidate.rank < rank_to_match()) return passed_over_.push_back(candidate.path);
    if (candidate.rank > rank_to_match()) dismiss_leaders();
    leaders_.push_back(candidate.path);
    best_ = std::move(candidate);
  }

  const MemberReader& read_member_;
  Companions companions_;
  std::optional<Candidate> best_;
  std::optional<BadInput> no_tensor_;  ///< Why a member is none, in case no other is.
  std::vector<std::string> leaders_;
  std::vector<std::string> passed_over_;
};

}  // namespace

LoadedTensor read_archived_tensor(ArchiveSource& archive, const std::string& archive_path,
                                  const MemberReader& read_member) {
  Contest contest(read_member);
  while (const std::optional<std::string> path = archive.next_member()) {
    refuse_foreign_member(*path);
    const Claim claim = claim_of(*path, archive_path);
    // A member's checksum is verified only at its end.
    if (claim != Claim::none && contest.consider(*path, claim)) archive.drain();
  }
  return contest.take_winner();
}

}  // namespace spbench
