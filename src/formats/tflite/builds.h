// How the builds behind the arithmetics depart from each other, and where they fail.
// Lowering, the warnings of `inspect` and `audit`, and docs/builds.md all read this one table.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/tflite/layer.h"

namespace assay::formats::tflite {

struct Departure {
  enum Kind {
    kVariant,     ///< Another result that is as good. Assay gives it.
    kReproduced,  ///< A wrong result that is always the same. Assay gives it, and warns.
    kFails,       ///< No result, or garbage. Assay gives the sound one, and warns.
    kMayFail,     ///< The same, but only on some values, or with a macro that is not the default.
  };

  /// The arithmetics that have it, and the builtins. Spaces separate them.
  std::string_view arithmetics;
  std::string_view operators;
  Kind kind = kFails;
  /// Which layers, in words and as a test. That of a quirk is also called before the layer is
  /// lowered, and then sees only its inputs and options.
  std::string_view condition;
  bool (*meets)(const LayerLowering&) = nullptr;
  /// What the device does, as the end of a sentence that starts with "it".
  std::string_view effect;
  std::string_view remedy;
  /// Where it was seen, if that is more exact than the arithmetic's build.
  std::string_view version;
  /// Empty for all.
  std::string_view cores;
  /// What lowering asks for, if Assay gives that build's result.
  Quirk quirk = Quirk::kNone;
};

std::span<const Departure> departures();

/// The version behind an arithmetic.
std::string_view build_of(Arithmetic arithmetic);

/// Whether the chosen build has the departure on this layer.
bool applies(const Departure& departure, const LayerLowering& layer);

/// Warns of each fault that a lowered layer meets.
void note_faults(const LayerLowering& layer);

}  // namespace assay::formats::tflite
