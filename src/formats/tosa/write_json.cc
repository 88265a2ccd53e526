#include <flatbuffers/util.h>
#include <fmt/ranges.h>

#include "formats/tosa/tree.h"
#include "formats/tosa/write.h"

namespace assay::formats::tosa {
namespace {

// Each table of a list starts a line, and all else is inline.
class JsonWriter {
 public:
  std::string finish(const Tree& root) {
    add(root);
    return std::move(text_) + "\n";
  }

 private:
  void add(const Tree& tree) {
    text_ += '{';
    for (const TreeField& field : tree) {
      text_ += fmt::format("{}\"{}\": ", &field == tree.data() ? "" : ", ", field.field.name);
      std::visit([this](const auto& value) { this->add(value); }, field.value);
    }
    text_ += '}';
  }

  void add(const Scalar& scalar) { text_ += scalar.json; }

  void add(const std::string& text) {
    std::string escaped;
    flatbuffers::EscapeString(text.data(), text.size(), &escaped, /*allow_non_utf8=*/true,
                              /*natural_utf8=*/true);
    // That leaves most control characters as they are, which JSON forbids.
    for (const char letter : escaped) {
      const auto code = static_cast<uint8_t>(letter);
      text_ += code < ' ' ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
    }
  }

  void add(const Bytes& bytes) {
    text_ += fmt::format("[{}]", fmt::join(bytes.as<uint8_t>(), ","));
  }

  void add(const std::vector<int32_t>& numbers) { text_ += fmt::format("{}", numbers); }

  void add(const std::vector<std::string>& texts) {
    text_ += '[';
    for (const std::string& text : texts) {
      if (&text != texts.data()) text_ += ", ";
      add(text);
    }
    text_ += ']';
  }

  void add(const std::vector<Tree>& trees) {
    text_ += '[';
    indent_ += 2;
    for (const Tree& tree : trees) {
      text_ += fmt::format("{}\n{:{}}", &tree == trees.data() ? "" : ",", "", indent_);
      add(tree);
    }
    indent_ -= 2;
    text_ += ']';
  }

  std::string text_;
  int indent_ = 0;
};

}  // namespace

std::string write_json(const Document& document) { return JsonWriter().finish(to_tree(document)); }

}  // namespace assay::formats::tosa
