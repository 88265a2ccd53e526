#include "formats/mlir/bytecode.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "formats/mlir/bytecode_tables.h"
#include "formats/mlir/operators.h"

namespace assay::formats::mlir {
namespace {

// The parts that an operation may have.
enum Part : uint8_t {
  kAttributes = 1 << 0,
  kResults = 1 << 1,
  kOperands = 1 << 2,
  kSuccessors = 1 << 3,
  kRegions = 1 << 4,
  kUseLists = 1 << 5,
  kProperties = 1 << 6,
};

// An operation has far fewer. Since many may share one list, a longer one is not read.
constexpr size_t kMostAttributes = 256;

class OperationReader {
 public:
  explicit OperationReader(Module& module) : module_(module), tables_(module) {}

  void run() {
    ByteReader reader = tables_.operations();
    Scope scope;
    block(reader, scope, module_.body);
  }

 private:
  // A region reserves numbers for its own values, and those inside it count on from there.
  struct Scope {
    Values values;
    size_t next = 0;
  };

  const Value* define(const ByteReader& reader, Scope& scope, uint64_t type) {
    return scope.values[reader.checked(scope.next++, scope.values.size())] =
               module_.add(Value{tables_.type(type)});
  }

  static void skip_use_lists(ByteReader& reader, size_t values) {
    for (size_t lists = values > 1 ? reader.count() : 1; lists > 0; --lists) {
      if (values > 1) reader.number();
      for (uint64_t left = reader.flagged().first; left > 0; --left) reader.number();
    }
  }

  void block(ByteReader& reader, Scope& scope, Region& region) {
    const auto [operations, has_arguments] = reader.flagged();
    for (size_t left = has_arguments ? reader.count() : 0; left > 0; --left) {
      const auto [type, has_location] = tables_.version() >= since::kOptionalLocations
                                            ? reader.flagged()
                                            : std::pair(reader.number(), true);
      if (has_location) reader.number();
      region.arguments.push_back(define(reader, scope, type));
    }
    if (has_arguments && tables_.version() >= since::kUseLists && reader.byte() != 0)
      skip_use_lists(reader, region.arguments.size());
    for (uint64_t left = operations; left > 0; --left)
      region.operations.push_back(operation(reader, scope));
  }

  Region region(ByteReader& reader, Scope& scope) {
    const Deeper level(depth_);
    Region region;
    const size_t blocks = reader.count();
    if (blocks == 0) return region;
    if (blocks > 1) fail<UnsupportedError>("TOSA has no region of several blocks");
    const size_t outer = scope.values.size(), next = std::exchange(scope.next, outer);
    const size_t count = reader.count();
    reader.verify(outer + count <= module_.file.size());
    scope.values.resize(outer + count);
    block(reader, scope, region);
    reader.verify(scope.next == scope.values.size());
    scope.values.resize(outer);
    scope.next = next;
    return region;
  }

  void regions(ByteReader& reader, Scope& outer, Operation& op) {
    const auto [count, is_isolated] = reader.flagged();
    const bool has_section = is_isolated && tables_.version() >= since::kRegionSections;
    ByteReader section = has_section ? reader.section().second : ByteReader();
    Scope inner;
    for (uint64_t left = count; left > 0; --left)
      op.regions.push_back(region(has_section ? section : reader, is_isolated ? inner : outer));
  }

  void add_dictionary(uint64_t index, Operation& op) {
    const Dictionary& entries = tables_.attribute(index)->entries;
    if (entries.size() > kMostAttributes)
      fail<LimitError>("{} exceeds the limit of {} attributes", quote(op.name), kMostAttributes);
    op.attributes.insert(op.attributes.end(), entries.begin(), entries.end());
  }

  // They have no names, so their number must tell which version of the operation this is.
  void add_properties(ByteReader reader, Operation& op) {
    const std::vector<Properties> layouts = property_layouts(op.name);
    if (layouts.empty()) return;
    std::vector<uint64_t> numbers;
    while (!reader.at_end() && numbers.size() < kMostAttributes) numbers.push_back(reader.number());
    const auto layout = std::ranges::find(layouts, numbers.size(), &Properties::size);
    if (layout == layouts.end()) {
      fail<UnsupportedError>(
          "{} has {} properties, unlike in LLVM 21 to 24; save the file as generic text",
          quote(op.name), numbers.size());
    }
    for (size_t i = 0; i < numbers.size(); ++i) {
      const auto [name, is_optional] = (*layout)[i];
      if (is_optional && numbers[i] == 0) continue;
      op.attributes.push_back({name, tables_.attribute(is_optional ? numbers[i] / 2 : numbers[i])});
    }
  }

  Operation operation(ByteReader& reader, Scope& scope) {
    const auto [name, is_registered] = tables_.operation_name(reader.number());
    const uint8_t parts = reader.byte();
    const auto count_of = [&](Part part) { return (parts & part) != 0 ? reader.count() : 0; };
    Operation op{.name = name, .location = tables_.attribute(reader.number())};
    if ((parts & kAttributes) != 0) add_dictionary(reader.number(), op);
    if ((parts & kProperties) != 0) {
      ByteReader properties = tables_.properties(reader.number());
      if (is_registered) {
        add_properties(properties, op);
      } else {
        add_dictionary(properties.number(), op);
      }
    }
    for (size_t left = count_of(kResults); left > 0; --left)
      op.results.push_back(define(reader, scope, reader.number()));
    for (size_t left = count_of(kOperands); left > 0; --left) {
      op.operands.push_back(scope.values[reader.checked(reader.number(), scope.values.size())]);
      reader.verify(op.operands.back() != nullptr);
    }
    for (size_t left = count_of(kSuccessors); left > 0; --left) reader.number();
    if ((parts & kUseLists) != 0) skip_use_lists(reader, op.results.size());
    if ((parts & kRegions) != 0) regions(reader, scope, op);
    return op;
  }

  Module& module_;
  BytecodeTables tables_;
  int depth_ = 0;
};

}  // namespace

std::shared_ptr<const Module> parse_bytecode(const Bytes& file) {
  auto module = std::make_shared<Module>(file);
  OperationReader(*module).run();
  return module;
}

}  // namespace assay::formats::mlir
