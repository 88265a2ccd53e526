#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay::formats::benchdnn {

/// The layout of a tensor in memory. oneDNN numbers the axes batch, channel, depth, height, width;
/// those of weights [group,] output channel, input channel, depth, height, width; and those of
/// matrices as their descriptor lists them.
class Tag {
 public:
  /// "any".
  Tag() = default;
  /// Takes "any", orders of letters such as "acdb" and "axb", and names such as "nhwc".
  explicit Tag(std::string_view text);

  bool is_any() const { return letters_.empty(); }

  /// The axes, the outermost first, unless it is "any". Throws UnsupportedError if the tag is for
  /// another rank.
  std::vector<int64_t> order(int rank) const;

 private:
  std::string text_;
  /// "a" is axis 0, and "x" all the axes that no letter names.
  std::string letters_;
};

}  // namespace assay::formats::benchdnn
