// Numbers as programs print them: lists, C arrays, hexdumps, and the lines of a log.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay::formats {

/// The words that stand for a tensor's values, none of them read as a number yet.
struct Printed {
  /// The text that they are parts of, for line numbers.
  std::string_view source;
  std::vector<std::string_view> cells;
  /// Each cell is then one byte.
  bool is_hexdump = false;
  /// Whether commas, semicolons or brackets stand between them.
  bool is_list = false;
  /// The numbers of cells after which other text follows.
  std::vector<size_t> breaks;
};

/// `text` without a terminal's colour codes, and without the zero bytes of a serial line.
std::string without_colours(std::string_view text);

/// A whole file: the C array that has `count` elements or else the longest, or the numbers under
/// any headings. Rows that a hexdump leaves out are restored, up to `most` cells.
Printed printed_in_file(std::string_view text, int64_t count, int64_t most);

/// The `lines` of `log` that follow `heading`, which may hold the first numbers after its colon.
/// Time stamps, prefixes and lines of other text are passed over.
Printed printed_in_log(std::string_view log, std::string_view heading, std::string_view lines,
                       int64_t most);

}  // namespace assay::formats
