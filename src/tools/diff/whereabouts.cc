#include "tools/diff/whereabouts.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "graph/fit.h"

namespace assay::tools {
namespace {

std::string noun_for(size_t axis, size_t rank) {
  if (axis + 1 == rank) return rank > 1 ? "channel" : "element";
  if (axis == 0) return "batch";
  if (axis + 2 == rank) return rank > 3 ? "column" : "row";
  return axis + 3 == rank ? "row" : fmt::format("axis {}'s position", axis);
}

// Empty if the positions have no short description.
std::string describe(const std::set<int64_t>& positions, int64_t size, const std::string& noun) {
  const int64_t first = *positions.begin(), last = *positions.rbegin();
  const auto count = std::ssize(positions);
  const bool is_spatial = noun == "row" || noun == "column";
  if (count == 1 && is_spatial && (first == 0 || first == size - 1))
    return fmt::format("the {} {}", first == 0 ? "first" : "last", noun);
  if (count == 1) return fmt::format("{} {}", noun, first);
  if (count == 2 && first == 0 && last == size - 1) return "the first and last " + noun;
  const std::string plural = noun + (noun == "batch" ? "es" : "s");
  if (last - first + 1 == count) return fmt::format("{} {} to {}", plural, first, last);
  const auto has_parity = [&](int64_t position) { return (position - first) % 2 == 0; };
  if (count > 3 && std::ranges::all_of(positions, has_parity))
    return fmt::format("{} {}", first % 2 == 0 ? "even" : "odd", plural);
  return count <= 4 ? fmt::format("{} {}", plural, fmt::join(positions, ", ")) : "";
}

}  // namespace

std::string whereabouts(const std::vector<bool>& mask, const Shape& shape) {
  const size_t rank = shape.size();
  std::vector<std::set<int64_t>> positions(rank);
  double count = 0;
  bool is_on_border = rank == 4 && shape[1] > 2 && shape[2] > 2;
  for (int64_t i = 0; i < std::ssize(mask); ++i) {
    if (!mask[i]) continue;
    ++count;
    const Shape at = graph::coordinates(shape, i);
    for (size_t axis = 0; axis < rank; ++axis) positions[axis].insert(at[axis]);
    is_on_border = is_on_border && (at[1] % (shape[1] - 1) == 0 || at[2] % (shape[2] - 1) == 0);
  }
  // A few scattered errors always lie in a few rows, which tells nothing.
  const auto is_telling = [&](double share) { return std::pow(share, count - 1) < 0.05; };
  std::vector<std::string> parts;
  bool has_spatial = false;
  for (size_t axis = 0; axis < rank && count > 0; ++axis) {
    const auto taken = static_cast<double>(positions[axis].size());
    const double share = taken / static_cast<double>(shape[axis]);
    if (share > 0.5 || count < 2 * taken || !is_telling(share)) continue;
    const std::string text = describe(positions[axis], shape[axis], noun_for(axis, rank));
    if (text.empty()) continue;
    parts.push_back(text);
    has_spatial |= axis > 0 && axis + 1 < rank;
  }
  if (is_on_border && !has_spatial && count > 0) {
    const double inside = static_cast<double>((shape[1] - 2) * (shape[2] - 2));
    if (is_telling(1 - inside / static_cast<double>(shape[1] * shape[2])))
      parts.emplace_back("the border");
  }
  return parts.empty() ? "" : fmt::format("only in {}", fmt::join(parts, " and "));
}

}  // namespace assay::tools
