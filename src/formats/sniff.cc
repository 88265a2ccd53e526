#include "formats/sniff.h"

#include "base/fail.h"
#include "base/text.h"

namespace assay::formats {
namespace {

void refuse_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail<FileError>("the file is UTF-16 text; save it as UTF-8");
  }
}

// What users are known to give by mistake, with the remedy.
std::string_view kind_of(std::string_view file) {
  using namespace std::string_view_literals;
  constexpr std::string_view kArchive = "a compressed archive; unpack it";
  constexpr std::pair<std::string_view, std::string_view> kStarts[] = {
      {"PK\x03\x04", "a zip archive, as .npz is; unpack it"},
      {"\x1F\x8B", kArchive},
      {"\xFD"
       "7zXZ",
       kArchive},
      {"BZh", kArchive},
      {"\x28\xB5\x2F\xFD", kArchive},
      {"\x89HDF", "a Keras model in HDF5; convert it with TensorFlow's TFLiteConverter"},
      {"version https://git-lfs",
       "a Git LFS pointer; run `git lfs pull`, or download the file itself"}};
  for (const auto& [start, kind] : kStarts) {
    if (file.starts_with(start)) return kind;
  }
  if (file.size() > 262 && file.substr(257, 5) == "ustar") return "a tar archive; unpack it";
  const std::string head = lower_case(file.substr(0, 512));
  if (head.find("<!doctype html") != std::string::npos || head.find("<html") != std::string::npos)
    return "a web page; download the raw file that it shows";
  // Its first field is the version, and the second mostly the producer's name or the graph.
  if (file.size() > 8 && file[0] == 8 && file[1] > 0 && file[1] < 32 &&
      "\x12\x1A\x3A\x42"sv.find(file[2]) != std::string_view::npos)
    return "an ONNX model; convert it to .tflite or TOSA first";
  return "";
}

}  // namespace

bool is_json(const Bytes& file) {
  const std::string_view text = without_bom(file.text());
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

std::string_view text_of(const Bytes& file, std::string_view path) {
  return in_context(path, [&] {
    refuse_utf16(file.text());
    if (file.text().find('\0') != std::string_view::npos) refuse_foreign(file, "text in UTF-8");
    return without_bom(file.text());
  });
}

void refuse_foreign(const Bytes& file, std::string_view expected) {
  const std::string_view text = file.text();
  if (text.empty()) fail<FileError>("the file is empty; expected {}", expected);
  refuse_utf16(text);
  if (const std::string_view kind = kind_of(text); !kind.empty())
    fail<FileError>("the file is not {}: it is {}", expected, kind);
  fail<FileError>("the file is not {}: it starts with {}", expected, quote(text.substr(0, 16)));
}

}  // namespace assay::formats
