#include "io/archive_members.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <variant>

#include "base/text.hpp"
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
  Claim claim;
  std::variant<LoadedTensor, BadInput> content;
};

/// Empty if the member proves to be no tensor at all.
std::optional<Candidate> read_candidate(const std::string& path, Claim claim,
                                        const MemberReader& read_member) {
  try {
    return Candidate{path, claim, read_member(path)};
  } catch (const BadInput& fault) {
    if (has_tensor_extension(path)) return Candidate{path, claim, fault};
    if (dynamic_cast<const NotATensor*>(&fault) != nullptr) return std::nullopt;
    // Prose that is named like the archive can look like a faulty tensor.
    return Candidate{path, Claim::any_name, fault};
  }
}

/// Keeps the member with the best claim so far, since one pass cannot know what follows.
class Contest {
 public:
  Claim claim_to_match() const { return best_ ? best_->claim : Claim::any_name; }

  void pass_over(const std::string& path) { passed_over_.push_back(excerpt(path)); }

  void enter(Candidate candidate) {
    if (candidate.claim < claim_to_match()) return pass_over(candidate.path);
    if (candidate.claim > claim_to_match()) {
      passed_over_.insert(passed_over_.end(), leaders_.begin(), leaders_.end());
      leaders_.clear();
    }
    leaders_.push_back(excerpt(candidate.path));
    best_ = std::move(candidate);
  }

  LoadedTensor take_winner() {
    if (!best_) throw BadInput("the archive holds no tensor");
    if (leaders_.size() > 1) {
      throw BadInput(
          fmt::format("the archive holds several tensors, so unpack the one you want: {}",
                      fmt::join(leaders_, ", ")));
    }
    if (const auto* fault = std::get_if<BadInput>(&best_->content)) {
      throw BadInput(fmt::format("{} (in the archive's {})", fault->what(), leaders_.front()),
                     fault->line());
    }
    LoadedTensor loaded = std::get<LoadedTensor>(std::move(best_->content));
    if (!passed_over_.empty()) {
      loaded.remarks.push_back({Remark::Kind::note,
                                fmt::format("read the archive's {}, not its {}", leaders_.front(),
                                            fmt::join(passed_over_, ", ")),
                                0});
    }
    return loaded;
  }

 private:
  std::optional<Candidate> best_;
  std::vector<std::string> leaders_;
  std::vector<std::string> passed_over_;
};

}  // namespace

LoadedTensor read_archived_tensor(ArchiveSource& archive, const std::string& archive_path,
                                  const MemberReader& read_member) {
  Contest contest;
  while (const std::optional<std::string> path = archive.next_member()) {
    if (*path == "[Content_Types].xml" || *path == "mimetype") {
      throw BadInput("this is a workbook or an office document; save the sheet as CSV");
    }
    const Claim claim = claim_of(*path, archive_path);
    if (claim >= contest.claim_to_match()) {
      std::optional<Candidate> candidate = read_candidate(*path, claim, read_member);
      archive.drain();
      if (candidate) contest.enter(std::move(*candidate));
    } else if (claim >= Claim::tensor_extension) {
      contest.pass_over(*path);
    }
  }
  return contest.take_winner();
}

}  // namespace spbench
