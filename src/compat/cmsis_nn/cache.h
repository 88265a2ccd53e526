#pragma once

#include <cstddef>
#include <list>
#include <unordered_map>
#include <vector>

#include "assay/model.h"
#include "compat/cmsis_nn/layer.h"

namespace assay::cmsis_nn {

struct Prepared {
  Model model;
  Session session;
};

/// The layers that were used last. A caller may change its weights in place, so an entry keeps a
/// copy of them, and serves only a layer that has the same bytes.
class Cache {
 public:
  /// The result stays in place until the next call.
  Prepared& get(const Layer& layer);

 private:
  struct Entry {
    size_t hash;
    decltype(Layer::lower) lower;
    std::vector<std::byte> numbers;
    std::vector<std::vector<std::byte>> constants;
    Prepared prepared;
    size_t bytes;

    bool serves(const Layer& layer) const;
  };
  using Entries = std::list<Entry>;

  void add(const Layer& layer, size_t hash);
  void erase(Entries::iterator entry);

  /// The most recent first.
  Entries entries_;
  std::unordered_multimap<size_t, Entries::iterator> by_hash_;
  size_t bytes_ = 0;
  /// The layers added since an older one was last used again.
  size_t misses_ = 0;
};

}  // namespace assay::cmsis_nn
