#pragma once

#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace assay {

/// Such as "0.1.0".
std::string_view version();

/// The instruction set that kernels use here, such as "AVX2": the best that the CPU has, or the one
/// in the environment variable ASSAY_TARGET. Throws InputError if that one does not run.
std::string target();

}  // namespace assay
#pragma GCC visibility pop
