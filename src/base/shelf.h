// Keeps what was made from one constant, such as its packed weights, so that it is made only once.
#pragma once

#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>

namespace assay {

/// Everything but the constant itself that decides what is made. It is compared whole, so equal
/// recipes never stand for different things.
class Recipe {
 public:
  /// `product` tells apart the types of the things that are made.
  template <class... Parts>
  explicit Recipe(std::string_view product, const Parts&... parts) {
    bytes_.reserve(256);
    add(product, parts...);
  }

  /// Takes numbers, enumerators, structs without padding, and arrays of those.
  template <class... Parts>
  void add(const Parts&... parts) {
    (add_part(parts), ...);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  template <class Part>
  void add_part(const Part& part) {
    if constexpr (std::ranges::contiguous_range<Part>) {
      add_part(std::size(part));
      append(std::data(part), std::size(part));
    } else {
      append(&part, 1);
    }
  }

  template <class T>
  void append(const T* values, size_t count) {
    static_assert(std::has_unique_object_representations_v<T> || std::is_floating_point_v<T>);
    bytes_.append(reinterpret_cast<const char*>(values), count * sizeof(T));
  }

  std::string bytes_;
};

/// It is for one thread at a time. What it shares is immutable.
class Shelf {
 public:
  /// What `make()` gave for this recipe, if somebody still holds that; and else what it gives now.
  template <class Make, class Product = std::invoke_result_t<Make>>
  std::shared_ptr<const Product> share(const Recipe& recipe, const Make& make) {
    if (const auto found = shared_.find(recipe.bytes()); found != shared_.end()) {
      if (const auto held = found->second.lock())
        return std::static_pointer_cast<const Product>(held);
    }
    auto product = std::make_shared<const Product>(make());
    shared_.insert_or_assign(recipe.bytes(), product);
    return product;
  }

  /// What `make()` gave the first time for this recipe. It lasts as long as the shelf, and so
  /// should be small.
  template <class Make, class Product = std::invoke_result_t<Make>>
  Product& keep(const Recipe& recipe, const Make& make) {
    std::shared_ptr<void>& kept = kept_[recipe.bytes()];
    if (!kept) kept = std::make_shared<Product>(make());
    return *static_cast<Product*>(kept.get());
  }

  void forget_unused() {
    std::erase_if(shared_, [](const auto& entry) { return entry.second.expired(); });
  }

 private:
  std::unordered_map<std::string, std::weak_ptr<const void>> shared_;
  std::unordered_map<std::string, std::shared_ptr<void>> kept_;
};

/// The same where there may be no shelf.
template <class Make, class Product = std::invoke_result_t<Make>>
std::shared_ptr<const Product> share(Shelf* shelf, const Recipe& recipe, const Make& make) {
  return shelf != nullptr ? shelf->share(recipe, make) : std::make_shared<const Product>(make());
}

template <class Make>
std::invoke_result_t<Make> keep(Shelf* shelf, const Recipe& recipe, const Make& make) {
  return shelf != nullptr ? shelf->keep(recipe, make) : make();
}

}  // namespace assay
