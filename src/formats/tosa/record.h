#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "formats/flat/flat_table.h"
#include "formats/tosa/schema.h"

namespace assay::formats::tosa {

/// A table of a TOSA file, binary or text. Absent strings, lists and tables read as empty. Every
/// accessor throws FileError on damage.
class Record {
 public:
  virtual ~Record() = default;

  virtual bool has(Field field) const = 0;
  /// A signed integer of 1, 4 or 8 bytes.
  virtual int64_t integer(Field field, int size, int64_t absent = 0) const = 0;
  virtual float real(Field field) const = 0;
  virtual std::string enumerator(Field field, Enumerators names) const = 0;
  virtual std::string text(Field field) const = 0;
  /// Signed integers of 2 or 4 bytes.
  virtual std::vector<int64_t> integers(Field field, int size) const = 0;
  virtual std::vector<float> reals(Field field) const = 0;
  virtual Bytes bytes(Field field) const = 0;
  virtual std::vector<std::string> texts(Field field) const = 0;
  virtual std::unique_ptr<Record> record(Field field) const = 0;
  /// The length of a list of tables.
  virtual size_t count(Field field) const = 0;
  /// Visits each table of a list.
  virtual void for_each(Field field, FunctionRef<void(const Record&)> visit) const = 0;

  bool flag(Field field, bool absent = false) const { return integer(field, 1, absent) != 0; }
};

std::unique_ptr<Record> binary_record(FlatTable table);
std::unique_ptr<Record> text_record(std::string_view json);

}  // namespace assay::formats::tosa
