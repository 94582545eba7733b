# Run as a script. Writes OUTPUT, which defines embedded_headers() with the text of HEADERS, a list
# of paths under ROOT.
set(entries "")
foreach(header IN LISTS HEADERS)
  file(READ "${ROOT}/${header}" text)
  string(APPEND entries "      {\"${header}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"formats/kernel_source.hpp\"

const std::map<std::string_view, std::string_view>& spbench::embedded_headers() {
  static const std::map<std::string_view, std::string_view> headers{
${entries}  };
  return headers;
}
")
