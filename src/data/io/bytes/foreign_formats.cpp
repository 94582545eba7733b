#include "data/io/bytes/foreign_formats.hpp"

#include <fmt/format.h>

#include <array>

#include "base/wording.hpp"
#include "data/io/bad_input.hpp"

namespace spbench {
namespace {

struct ForeignFormat {
  std::string_view magic;
  std::string_view description;
  std::string_view advice;  ///< A {} stands for the option that gives the shape.
};

constexpr std::string_view save_as_npz =
    "load it in Python, and write the sparse matrix with scipy.sparse.save_npz('a.npz', matrix)";
constexpr std::string_view save_sheet = "save the sheet as CSV";

constexpr std::array foreign_formats{
    ForeignFormat{"MATLAB 7.3 MAT-file", "a MATLAB file in HDF5",
                  "in MATLAB, write the matrix A with [i, j, v] = find(A); "
                  "writematrix([i j v], 'a.csv'), and pass its size with {}"},
    ForeignFormat{"MATLAB 5.0 MAT-file", "a MATLAB file",
                  "in Python, convert its sparse matrix A with "
                  "scipy.sparse.save_npz('a.npz', scipy.io.loadmat('a.mat')['A'])"},
    ForeignFormat{"\x89HDF\r\n\x1a\n", "an HDF5 file",
                  "load its arrays with h5py, and write the sparse matrix with "
                  "scipy.sparse.save_npz('a.npz', matrix)"},
    ForeignFormat{"PAR1\x15", "a Parquet file",
                  "in Python, convert it with "
                  "pandas.read_parquet('a.parquet').to_csv('a.csv', index=False)"},
    ForeignFormat{"ARROW1", "an Arrow or Feather file",
                  "in Python, convert it with "
                  "pandas.read_feather('a.feather').to_csv('a.csv', index=False)"},
    ForeignFormat{"\xd0\xcf\x11\xe0", "an Excel workbook or another Office document", save_sheet},
    ForeignFormat{"Octave-1-", "a binary Octave file", "in Octave, write it with save -text"},
    ForeignFormat{"\x80\x04\x95", "a Python pickle", save_as_npz},
    ForeignFormat{"\x80\x05\x95", "a Python pickle", save_as_npz},
};

[[noreturn]] void refuse_format(std::string_view description, std::string_view advice) {
  throw NotATensor(fmt::format("this is {}, which spbench does not read; {}", description,
                               fmt::format(fmt::runtime(advice), option_name("dims"))));
}

}  // namespace

void refuse_other_than_text(std::string_view head) {
  for (const auto& [magic, description, advice] : foreign_formats) {
    if (head.starts_with(magic)) refuse_format(description, advice);
  }
  const bool has_wide_characters = head.size() >= 4 && (head[0] == 0) != (head[1] == 0) &&
                                   (head[0] == 0) == (head[2] == 0) &&
                                   (head[1] == 0) == (head[3] == 0);
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") || has_wide_characters) {
    throw BadInput("the text is UTF-16; save it as UTF-8 or ASCII", 1);
  }
  constexpr std::size_t sample = 512;
  if (head.substr(0, sample).find('\0') != std::string_view::npos)
    throw NotATensor("this is binary data, in no format that spbench knows");
}

void refuse_foreign_member(const std::string& path) {
  if (path == "[Content_Types].xml" || path.starts_with("xl/worksheets/"))
    refuse_format("an Excel workbook or another Office document", save_sheet);
  if (path == "mimetype") refuse_format("an OpenDocument workbook or text", save_sheet);
}

}  // namespace spbench
