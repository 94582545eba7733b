// What lib/spbench/pdf.so exports. It is built together with the program, so C++ types may cross.
#pragma once

#include <string>

#include "report/drawing.hpp"

/// Appends a PDF of one page to `pdf`. Returns null, or else what went wrong.
extern "C" const char* spbench_draw_pdf(const spbench::report::Drawing& drawing, std::string& pdf);
