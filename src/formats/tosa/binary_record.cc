#include "formats/tosa/record.h"

namespace assay::formats::tosa {
namespace {

class BinaryRecord : public Record {
 public:
  explicit BinaryRecord(FlatTable table) : table_(std::move(table)) {}

  bool has(Field field) const override { return table_.has(field.slot); }

  int64_t integer(Field field, int size, int64_t absent) const override {
    if (!has(field)) return absent;
    if (size == 1) return table_.scalar<int8_t>(field.slot);
    return size == 4 ? table_.scalar<int32_t>(field.slot) : table_.scalar<int64_t>(field.slot);
  }

  float real(Field field) const override { return table_.scalar<float>(field.slot); }

  std::string enumerator(Field field, Enumerators names) const override {
    return enumerator_name(table_.scalar<uint32_t>(field.slot), names);
  }

  std::string text(Field field) const override { return std::string(table_.text(field.slot)); }

  std::vector<int64_t> integers(Field field, int size) const override {
    return size == 2 ? table_.scalars<int16_t, int64_t>(field.slot)
                     : table_.scalars<int32_t, int64_t>(field.slot);
  }

  std::vector<float> reals(Field field) const override { return table_.scalars<float>(field.slot); }

  Bytes bytes(Field field) const override { return table_.bytes(field.slot); }

  std::vector<std::string> texts(Field field) const override { return table_.texts(field.slot); }

  std::unique_ptr<Record> record(Field field) const override {
    return binary_record(table_.table(field.slot));
  }

  size_t count(Field field) const override { return table_.table_count(field.slot); }

  void for_each(Field field, FunctionRef<void(const Record&)> visit) const override {
    for (FlatTable& table : table_.tables(field.slot)) visit(BinaryRecord(std::move(table)));
  }

 private:
  FlatTable table_;
};

}  // namespace

std::unique_ptr<Record> binary_record(FlatTable table) {
  return std::make_unique<BinaryRecord>(std::move(table));
}

}  // namespace assay::formats::tosa
