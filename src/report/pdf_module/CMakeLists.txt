# The one part that links Cairo, which brings a dozen more libraries that no other command needs.
find_path(CAIRO_HEADERS cairo-pdf.h PATH_SUFFIXES cairo)
find_library(CAIRO_LIBRARY cairo)
add_module(pdf pdf.cpp NEEDS CAIRO_HEADERS CAIRO_LIBRARY
           HEADERS "${CAIRO_HEADERS}" LIBRARIES "${CAIRO_LIBRARY}" COMPONENT program)
