#pragma once

namespace assay::cli {

/// The `assay` program. Returns its exit status.
int main(int argc, const char* const* argv);

}  // namespace assay::cli
