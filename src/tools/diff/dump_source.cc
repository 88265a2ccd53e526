#include "tools/diff/dump_source.h"

#include <filesystem>
#include <memory>

#include "base/fail.h"
#include "base/file.h"
#include "formats/sniff.h"
#include "formats/tensors/npy.h"
#include "formats/tensors/saved_shape.h"

namespace assay::tools {

namespace fs = std::filesystem;
using formats::Reading;

DumpSource dumps_in_folder(const std::string& folder, const Limits& limits) {
  DumpSource source{folder};
  for (const std::string& path : list_folder(folder)) {
    std::error_code ignored;
    if (!formats::is_tensor_path(path) || !fs::is_regular_file(path, ignored)) {
      source.strangers.push_back(path);
      continue;
    }
    const std::string stem = fs::path(path).stem();
    source.entries.push_back({path, stem, formats::mention_in(stem),
                              [=](const TensorInfo& wanted) {
                                return formats::SavedFile(path, limits).radix_shown(wanted);
                              },
                              [=](const TensorInfo& wanted, const Reading& reading) {
                                return formats::SavedFile(path, limits).read(wanted, reading);
                              }});
  }
  return source;
}

DumpSource dumps_in_log(const std::string& path, std::string_view log) {
  const auto text = std::make_shared<const std::string>(formats::without_colours(log));
  DumpSource source{path, true};
  for (const formats::LogSection& section : formats::sections_of(*text)) {
    const auto printed = [text, section](const TensorInfo& wanted) {
      const size_t bytes = formats::known_count(wanted.shape).value_or(0) * size_of(wanted.dtype);
      return formats::printed_in_log(*text, section.heading, section.lines,
                                     static_cast<int64_t>(bytes));
    };
    if (printed({}).cells.empty()) continue;
    source.entries.push_back(
        {fmt::format("{}:{}", path, section.line), "", section.mention,
         [=](const TensorInfo& wanted) { return radix_shown(printed(wanted), wanted); },
         [=](const TensorInfo& wanted, const Reading& reading) {
           return in_context(fmt::format("the dump at line {}", section.line),
                             [&] { return read_printed(printed(wanted), path, wanted, reading); });
         }});
  }
  return source;
}

DumpSource dumps_in_file(const std::string& path, const Bytes& file) {
  const bool is_utf16 = file.text().starts_with("\xFF\xFE") || file.text().starts_with("\xFE\xFF");
  if (formats::is_npy(file) || is_utf16) {
    in_context(path, [&] { formats::refuse_foreign(file, "a folder of dumps or a log"); });
  }
  return dumps_in_log(path, file.text());
}

}  // namespace assay::tools
