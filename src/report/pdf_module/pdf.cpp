// Draws a chart as PDF with Cairo, which embeds the font, as publishers require.
#include <cairo-pdf.h>

#include <algorithm>
#include <memory>
#include <numbers>

#include "report/pdf_module/interface.hpp"

namespace spbench::report {
namespace {

void set_colour(cairo_t* pen, Colour colour) {
  const auto channel = [&](unsigned shift) { return (colour >> shift & 0xffU) / 255.0; };
  cairo_set_source_rgb(pen, channel(16), channel(8), channel(0));
}

void draw_path(cairo_t* pen, const Path& path) {
  cairo_new_path(pen);
  for (const Point point : path.points) cairo_line_to(pen, point.x, point.y);
  if (path.fill) {
    cairo_close_path(pen);
    set_colour(pen, *path.fill);
    cairo_fill_preserve(pen);
  }
  if (const auto& stroke = path.stroke) {
    set_colour(pen, stroke->colour);
    cairo_set_line_width(pen, stroke->width);
    cairo_set_dash(pen, stroke->dashes.data(), static_cast<int>(stroke->dashes.size()), 0);
    cairo_stroke(pen);
  }
}

void draw_text(cairo_t* pen, const Text& text) {
  cairo_text_extents_t extents;
  cairo_text_extents(pen, text.content.c_str(), &extents);
  if (extents.x_advance <= 0) return;
  cairo_save(pen);
  cairo_translate(pen, text.at.x, text.at.y);
  if (text.reads_upwards) cairo_rotate(pen, -std::numbers::pi / 2);
  // A machine without Helvetica or its like may supply a wider font.
  cairo_scale(pen, std::min(1.0, text.room / extents.x_advance), 1);
  cairo_move_to(pen, -extents.x_advance * static_cast<int>(text.anchor) / 2, 0);
  cairo_show_text(pen, text.content.c_str());
  cairo_restore(pen);
}

cairo_status_t append(void* pdf, const unsigned char* bytes, unsigned count) {
  static_cast<std::string*>(pdf)->append(bytes, bytes + count);
  return CAIRO_STATUS_SUCCESS;
}

}  // namespace
}  // namespace spbench::report

const char* spbench_draw_pdf(const spbench::report::Drawing& drawing, std::string& pdf) {
  using namespace spbench::report;
  constexpr double scale = Drawing::points_per_unit;
  const std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)> page(
      cairo_pdf_surface_create_for_stream(append, &pdf, Drawing::width * scale,
                                          drawing.height * scale),
      cairo_surface_destroy);
  // pdfLaTeX warns about any later version.
  cairo_pdf_surface_restrict_to_version(page.get(), CAIRO_PDF_VERSION_1_5);
  const std::unique_ptr<cairo_t, void (*)(cairo_t*)> pen(cairo_create(page.get()), cairo_destroy);
  cairo_scale(pen.get(), scale, scale);
  for (const Path& path : drawing.paths) draw_path(pen.get(), path);
  set_colour(pen.get(), 0);
  cairo_select_font_face(pen.get(), "Arial", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(pen.get(), Drawing::font_size);
  for (const Text& text : drawing.texts) draw_text(pen.get(), text);
  cairo_surface_finish(page.get());
  for (const cairo_status_t status : {cairo_status(pen.get()), cairo_surface_status(page.get())}) {
    if (status != CAIRO_STATUS_SUCCESS) return cairo_status_to_string(status);
  }
  return nullptr;
}
