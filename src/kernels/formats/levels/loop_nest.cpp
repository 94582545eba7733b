#include "kernels/formats/levels/loop_nest.hpp"

#include <fmt/format.h>

namespace spbench::levels {
namespace {

/// In the text, level l has the span `s{l}`, the position `p{l}`, and if it is summed over, the
/// column `j{l}` that the coordinates so far make.
class NestWriter {
 public:
  explicit NestWriter(const Nest& nest) : nest_(nest), last_(nest.letters.size()) {}

  std::string write() {
    open("struct LoopNest {");
    open("static void multiply(const Arguments& arguments, int part, int /*parts*/) {");
    write_preamble();
    if (nest_.row_levels == 0) line("if (part != 0) return;");
    write_row_level(1);
    close("}");
    line("static constexpr Phases phases{{multiply}};");
    close("};");
    return text_ + '\n';
  }

 private:
  void line(const std::string& code) { text_ += std::string(2 * depth_, ' ') + code + '\n'; }
  void open(const std::string& code) {
    line(code);
    ++depth_;
  }
  void close(const std::string& code) {
    --depth_;
    line(code);
  }

  bool is_dense(std::size_t level) const { return nest_.letters[level - 1] == 'd'; }
  bool forms_column(std::size_t level) const {
    return level > nest_.row_levels && (level == last_ || !nest_.last_level_names_column);
  }
  bool extends_column(std::size_t level) const { return forms_column(level - 1); }

  void write_preamble() {
    line(fmt::format("const Levels<Case, U{}, {}> tensor{{arguments, part}};", nest_.index_bits,
                     nest_.shared_levels));
    line("const auto* values = tensor.values();");
    line("const auto operand = Case::operand(arguments);");
    line("const auto result = Case::result(arguments);");
    for (std::size_t level = 1; level <= last_; ++level) {
      const auto fetch = [&](const char* name) {
        line(fmt::format("const auto {0}{1} = tensor.{0}({1});", name, level));
      };
      if (is_dense(level) || extends_column(level)) fetch("size");
      if (!is_dense(level)) fetch("offsets");
      if (!is_dense(level) && forms_column(level)) fetch("coordinates");
      if (level <= nest_.shared_levels) fetch("share");
    }
    line("const Size p0 = 0;");
  }

  void write_span(std::size_t level) {
    std::string span = fmt::format(
        "{}{}, p{})", is_dense(level) ? "dense_children(size" : "sparse_children(offsets", level,
        level - 1);
    if (level <= nest_.shared_levels) span = fmt::format("overlap({}, share{})", span, level);
    line(fmt::format("const Span s{} = {};", level, span));
  }

  void open_loop(std::size_t level) {
    write_span(level);
    open(fmt::format("for (Size p{0} = s{0}.begin; p{0} < s{0}.end; ++p{0}) {{", level));
  }

  /// What the levels above add to this level's coordinate, to follow a sum.
  std::string column_base(std::size_t level) const {
    return extends_column(level) ? fmt::format(" + j{} * size{}", level - 1, level) : "";
  }

  void write_row_level(std::size_t level) {
    if (level > nest_.row_levels) return write_row();
    open_loop(level);
    write_row_level(level + 1);
    close("}");
  }

  void write_row() {
    const std::string target = fmt::format("result.at(p{})", nest_.row_levels);
    if (nest_.is_spmv) {
      line("Case::T sum{};");
      write_column_level(nest_.row_levels + 1);
      line(target + ".write(sum);");
    } else {
      open(fmt::format("multiply_row<Case>(operand, {}, [&](auto visit) {{", target));
      write_column_level(nest_.row_levels + 1);
      close("});");
    }
  }

  void write_column_level(std::size_t level) {
    if (level > last_) return write_entry();
    if (level == last_ && nest_.is_spmv) return write_dot();
    open_loop(level);
    if (forms_column(level)) {
      const std::string coordinate = is_dense(level) ? fmt::format("p{0} - s{0}.begin", level)
                                                     : fmt::format("coordinates{0}[p{0}]", level);
      line(fmt::format("const Size j{} = {}{};", level, coordinate, column_base(level)));
    }
    write_column_level(level + 1);
    close("}");
  }

  /// A transposed vector has no level to sum over, and just the column 0.
  void write_entry() {
    const std::string column = last_ > nest_.row_levels ? fmt::format("j{}", last_) : "0";
    line(nest_.is_spmv ? fmt::format("sum += times(values[p{}], operand.first[0]);", last_)
                       : fmt::format("visit(values[p{}], {});", last_, column));
  }

  void write_dot() {
    write_span(last_);
    const std::string operand = "operand.first" + column_base(last_);
    line(is_dense(last_) ? fmt::format("sum += dense_dot(s{}, values, {});", last_, operand)
                         : fmt::format("sum += sparse_dot(s{0}, values, coordinates{0}, {1});",
                                       last_, operand));
  }

  const Nest& nest_;
  std::size_t last_;
  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string generate_loop_nest(const Nest& nest) { return NestWriter(nest).write(); }

}  // namespace spbench::levels
