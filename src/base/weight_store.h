#pragma once

#include <map>
#include <memory>
#include <span>
#include <utility>

#include "base/bytes.h"
#include "base/function_ref.h"
#include "base/shelf.h"

namespace assay {

/// All that a model has made from its constants: unpacked, folded and packed weights. A constant is
/// known by its memory, which is the same in every graph that is lowered from one parsed file.
class WeightStore {
 public:
  /// It lasts as long as the memory of `constant`.
  Shelf& shelf_of(const Bytes& constant);

  /// Drops the records of what nobody holds any more.
  void forget_unused();

 private:
  struct Entry {
    std::weak_ptr<const void> owner;
    Shelf shelf;
  };

  std::map<std::pair<const std::byte*, size_t>, Entry> entries_;
};

/// Null if `store` is, or if `constant` holds nothing.
Shelf* shelf_of(WeightStore* store, const Bytes& constant);

/// The constant that `make` computes from `sources`. With a store, it is computed once and lies in
/// the same memory each time, so that what is made from it in turn is found again too.
Bytes derive(WeightStore* store, Recipe recipe, std::span<const Bytes> sources,
             FunctionRef<Bytes()> make);

}  // namespace assay
