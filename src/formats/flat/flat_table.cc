#include "formats/flat/flat_table.h"

#include <flatbuffers/table.h>
#include <flatbuffers/verifier.h>

#include <algorithm>
#include <bit>

#include "base/fail.h"

namespace assay::formats {

static_assert(std::endian::native == std::endian::little, "files are read in place");

namespace {

using flatbuffers::uoffset_t;

void verify(bool intact) {
  if (!intact) fail<FileError>("the FlatBuffer is truncated or damaged");
}

const flatbuffers::Table& as_table(const uint8_t* table) {
  return *reinterpret_cast<const flatbuffers::Table*>(table);
}

flatbuffers::voffset_t field_at(int slot) {
  return static_cast<flatbuffers::voffset_t>(4 + 2 * slot);
}

flatbuffers::Verifier::Options verifier_options() {
  flatbuffers::Verifier::Options options;
  options.max_tables = UINT32_MAX;  // File::budget bounds the work instead.
  return options;
}

}  // namespace

struct FlatTable::File {
  explicit File(const Bytes& file)
      : bytes(file.aligned(8)),
        start(reinterpret_cast<const uint8_t*>(bytes.data())),
        // Beyond that size there is only data that lies outside the FlatBuffer.
        verifier(start, std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1),
                 verifier_options()),
        budget(64 * bytes.size() + (1 << 20)) {}

  const uint8_t* follow(const void* offset) {
    const auto* position = static_cast<const uint8_t*>(offset);
    const size_t distance = verifier.VerifyOffset<uoffset_t>(position - start);
    verify(distance != 0);
    return position + distance;
  }

  std::span<const std::byte> vector(const uint8_t* vector, size_t element_size) {
    if (vector == nullptr) return {};
    verify(verifier.VerifyVectorOrString<uoffset_t>(vector, element_size));
    return {reinterpret_cast<const std::byte*>(vector) + sizeof(uoffset_t),
            flatbuffers::ReadScalar<uoffset_t>(vector) * element_size};
  }

  // Offsets may share their targets, so a small file could describe an enormous graph.
  std::span<const std::byte> spend(std::span<const std::byte> read) {
    verify(read.size() <= budget);
    budget -= read.size();
    return read;
  }

  std::string_view text(const uint8_t* string) {
    const std::span<const std::byte> letters = spend(vector(string, 1));
    return {reinterpret_cast<const char*>(letters.data()), letters.size()};
  }

  Bytes bytes;
  const uint8_t* start;
  flatbuffers::Verifier verifier;
  size_t budget;
};

bool has_identifier(const Bytes& file, std::string_view identifier) {
  return file.size() >= 8 && file.text().substr(4, 4) == identifier;
}

FlatTable::FlatTable(std::shared_ptr<File> file, const uint8_t* table)
    : file_(std::move(file)), table_(table) {
  if (table != nullptr) {
    verify(file_->verifier.VerifyTableStart(table) && file_->verifier.EndTable());
  }
}

FlatTable FlatTable::root(const Bytes& file) {
  const auto state = std::make_shared<File>(file);
  return {state, state->follow(state->start)};
}

bool FlatTable::has(int slot) const {
  return table_ != nullptr && as_table(table_).CheckField(field_at(slot));
}

int FlatTable::slot_count() const {
  if (table_ == nullptr) return 0;
  return flatbuffers::ReadScalar<flatbuffers::voffset_t>(as_table(table_).GetVTable()) / 2 - 2;
}

const std::byte* FlatTable::scalar_field(int slot, size_t size) const {
  if (!has(slot)) return nullptr;
  const uint8_t* field = as_table(table_).GetAddressOf(field_at(slot));
  verify(file_->verifier.VerifyFromPointer(field, size));
  return reinterpret_cast<const std::byte*>(field);
}

const uint8_t* FlatTable::target(int slot) const {
  return has(slot) ? file_->follow(as_table(table_).GetAddressOf(field_at(slot))) : nullptr;
}

std::span<const std::byte> FlatTable::vector_field(int slot, size_t element_size) const {
  if (!has(slot)) return {};
  return file_->spend(file_->vector(target(slot), element_size));
}

Bytes FlatTable::bytes(int slot) const {
  if (!has(slot)) return {};
  const std::span<const std::byte> field = file_->vector(target(slot), 1);
  return file_->bytes.slice(field.data() - file_->bytes.data(), field.size());
}

std::string_view FlatTable::text(int slot) const {
  return has(slot) ? file_->text(target(slot)) : std::string_view();
}

std::vector<std::string> FlatTable::texts(int slot) const {
  const std::span<const std::byte> offsets = vector_field(slot, sizeof(uoffset_t));
  std::vector<std::string> texts;
  texts.reserve(offsets.size() / sizeof(uoffset_t));
  for (size_t at = 0; at < offsets.size(); at += sizeof(uoffset_t)) {
    texts.emplace_back(file_->text(file_->follow(&offsets[at])));
  }
  return texts;
}

FlatTable FlatTable::table(int slot) const { return {file_, target(slot)}; }

std::vector<FlatTable> FlatTable::tables(int slot) const {
  const std::span<const std::byte> offsets = vector_field(slot, sizeof(uoffset_t));
  std::vector<FlatTable> tables;
  tables.reserve(offsets.size() / sizeof(uoffset_t));
  for (size_t at = 0; at < offsets.size(); at += sizeof(uoffset_t)) {
    tables.push_back({file_, file_->follow(&offsets[at])});
  }
  return tables;
}

size_t FlatTable::table_count(int slot) const {
  return vector_field(slot, sizeof(uoffset_t)).size() / sizeof(uoffset_t);
}

}  // namespace assay::formats
