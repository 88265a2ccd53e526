#include "base/fail.h"
#include "base/fixed_point.h"
#include "base/text.h"
#include "formats/flat/relaxed_json.h"
#include "formats/tosa/record.h"

namespace assay::formats::tosa {
namespace {

using flexbuffers::Reference;

void expect(bool condition, Field field, std::string_view kind, const Reference& value) {
  if (condition) return;
  fail<FileError>("\"{}\" must hold {}, but has {}", field.name, kind, quote(value.ToString()));
}

int64_t to_integer(Field field, const Reference& value, int size) {
  const std::optional<int64_t> number = whole_number(value);
  expect(number && *number == wrap(*number, 8 * size), field, "integers that fit its type", value);
  return *number;
}

float to_real(Field field, const Reference& value) {
  expect(value.IsNumeric(), field, "numbers", value);
  return value.AsFloat();
}

std::string to_text(Field field, const Reference& value) {
  expect(value.IsString(), field, "text", value);
  return value.AsString().str();
}

class TextRecord : public Record {
 public:
  TextRecord(std::shared_ptr<const RelaxedJson> json, flexbuffers::Map map)
      : json_(std::move(json)), map_(map) {}

  bool has(Field field) const override { return !at(field).IsNull(); }

  int64_t integer(Field field, int size, int64_t absent) const override {
    return has(field) ? to_integer(field, at(field), size) : absent;
  }

  float real(Field field) const override { return has(field) ? to_real(field, at(field)) : 0; }

  std::string enumerator(Field field, Enumerators names) const override {
    return at(field).IsString() ? text(field) : enumerator_name(integer(field, 4, 0), names);
  }

  std::string text(Field field) const override {
    return has(field) ? to_text(field, at(field)) : "";
  }

  std::vector<int64_t> integers(Field field, int size) const override {
    return list<int64_t>(field,
                         [&](const Reference& item) { return to_integer(field, item, size); });
  }

  std::vector<float> reals(Field field) const override {
    return list<float>(field, [&](const Reference& item) { return to_real(field, item); });
  }

  Bytes bytes(Field field) const override {
    return Bytes::owning(list<uint8_t>(field, [&](const Reference& item) {
      expect(item.IsIntOrUint() && item.AsUInt64() <= UINT8_MAX, field, "bytes", item);
      return item.AsUInt8();
    }));
  }

  std::vector<std::string> texts(Field field) const override {
    return list<std::string>(field, [&](const Reference& item) { return to_text(field, item); });
  }

  std::unique_ptr<Record> record(Field field) const override { return to_record(field, at(field)); }

  size_t count(Field field) const override { return items_of(field).size(); }

  void for_each(Field field, FunctionRef<void(const Record&)> visit) const override {
    const flexbuffers::Vector items = items_of(field);
    for (size_t i = 0; i < items.size(); ++i) visit(*to_record(field, items[i]));
  }

 private:
  Reference at(Field field) const { return map_[std::string(field.name)]; }

  std::unique_ptr<Record> to_record(Field field, const Reference& value) const {
    expect(value.IsMap() || value.IsNull(), field, "objects", value);
    return std::make_unique<TextRecord>(json_, value.AsMap());
  }

  flexbuffers::Vector items_of(Field field) const {
    const Reference value = at(field);
    expect(value.IsNull() || (value.IsVector() && !value.IsMap()), field, "a list", value);
    return value.AsVector();
  }

  template <class T, class Convert>
  std::vector<T> list(Field field, const Convert& convert) const {
    const flexbuffers::Vector items = items_of(field);
    std::vector<T> result;
    result.reserve(items.size());
    for (size_t i = 0; i < items.size(); ++i) result.push_back(convert(items[i]));
    return result;
  }

  std::shared_ptr<const RelaxedJson> json_;
  flexbuffers::Map map_;
};

}  // namespace

std::unique_ptr<Record> text_record(std::string_view json) {
  const auto parsed = std::make_shared<const RelaxedJson>(std::string(json));
  return std::make_unique<TextRecord>(parsed, parsed->root());
}

}  // namespace assay::formats::tosa
