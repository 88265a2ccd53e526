#include "base/fail.h"

namespace assay {
namespace {

template <class Exception>
[[noreturn]] void throw_in(std::string_view where, const Exception& error) {
  fail<Exception>("{}: {}", where, error.what());
}

}  // namespace

void rethrow_in(std::string_view where) {
  try {
    throw;
  } catch (const GraphError& error) {
    throw_in(where, error);
  } catch (const UnpredictableError& error) {
    throw_in(where, error);
  } catch (const UnsupportedError& error) {
    throw_in(where, error);
  } catch (const FileError& error) {
    throw_in(where, error);
  } catch (const InputError& error) {
    throw_in(where, error);
  } catch (const LimitError& error) {
    throw_in(where, error);
  } catch (const Error& error) {
    throw_in(where, error);
  }
}

}  // namespace assay
