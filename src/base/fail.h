#pragma once

#include <fmt/format.h>

#include <new>
#include <string_view>
#include <utility>

#include "assay/error.h"

namespace assay {

/// Throws an `Exception` with a formatted message.
template <class Exception, class... Args>
[[noreturn, gnu::cold]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Exception(fmt::format(message, std::forward<Args>(args)...));
}

/// In a handler of an Error: throws it again as the same class, with "`where`: " before its text.
[[noreturn]] void rethrow_in(std::string_view where);

/// Returns `work()`. An Error that it throws gets "`where`: " before its text, and running out of
/// memory becomes a LimitError.
template <class Work>
decltype(auto) in_context(std::string_view where, Work&& work) {
  try {
    return work();
  } catch (const Error&) {
    rethrow_in(where);
  } catch (const std::bad_alloc&) {
    fail<LimitError>("{}: out of memory", where);
  }
}

}  // namespace assay
