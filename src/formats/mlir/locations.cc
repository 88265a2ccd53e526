#include "formats/mlir/locations.h"

#include <fmt/ranges.h>

namespace assay::formats::mlir {
namespace {

using Kind = Attribute::Kind;

// Aliases share their parts and may form a cycle, so both the text and the visits are bounded.
class LocationPrinter {
 public:
  // Empty if it is unknown.
  std::string print(const Attribute* location) {
    if (location == nullptr || letters_ == 0 || visits_ == 0) return "";
    --visits_;
    std::vector<std::string> parts;
    const std::string_view text = location->text.substr(0, letters_);
    letters_ -= text.size();
    for (size_t i = 0; i < location->items.size() && visits_ > 0 && letters_ > 0; ++i) {
      std::string part = print(location->items[i]);
      if (!part.empty()) parts.push_back(std::move(part));
    }
    switch (location->kind) {
      case Kind::kFileLocation:
        return fmt::format("{}:{}", string_literal(text), fmt::join(location->integers, ":"));
      case Kind::kNamedLocation:
        return string_literal(text) + (parts.empty() ? "" : "(" + parts[0] + ")");
      case Kind::kCallSite:
      case Kind::kFusedLocation:
        if (parts.size() < 2) return parts.empty() ? "" : parts[0];
        return location->kind == Kind::kCallSite
                   ? fmt::format("callsite({} at {})", parts[0], parts[1])
                   : fmt::format("fused[{}]", fmt::join(parts, ", "));
      default:
        return "";
    }
  }

 private:
  size_t letters_ = 2000;
  int visits_ = 64;
};

}  // namespace

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto code = static_cast<uint8_t>(letter);
    if (code < ' ' || code > '~' || letter == '"' || letter == '\\') {
      literal += fmt::format("\\{:02X}", code);
    } else {
      literal += letter;
    }
  }
  return literal + '"';
}

std::string location_text(const Attribute* location) {
  const std::string text = LocationPrinter().print(location);
  return text.empty() ? "" : "loc(" + text + ")";
}

}  // namespace assay::formats::mlir
