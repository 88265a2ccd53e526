#include "tools/diff/dumps.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "api/ports.h"
#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "tools/diff/dump_names.h"
#include "tools/file_names.h"

namespace assay::tools {
namespace {

using formats::Radix;

// How well one meaning of the numbers among the files' names suits a folder.
enum class Fit { kLeavesFiles, kBreaksFiles, kShortensFiles, kWhole };

class DumpReader {
 public:
  DumpReader(const DumpSource& source, const DiffRequest& request, const Model& model,
             const Trace& trace)
      : source_(source),
        directory_(model, trace.graph()),
        reading_{
            .radix = request.trace.inputs.radix, .is_dump = true, .limits = trace.options().limits},
        run_(std::max<int64_t>(request.trace.steps, 1)),
        names_(request.names) {
    if (names_ == DumpNames::kUnknown && !source.is_log) choose_names();
    reading_.fallback = common_radix();
  }

  Dumps read() const {
    Dumps dumps{.unmatched = source_.strangers};
    std::map<const TensorInfo*, int64_t> runs;
    for (const DumpEntry& entry : source_.entries) {
      const TensorInfo* tensor = tensor_of(entry, names_);
      if (tensor == nullptr) {
        dumps.unmatched.push_back(entry.place);
        continue;
      }
      std::optional<Dump> dump = read(entry, *tensor);
      if (!dump) continue;
      const auto [earlier, is_new] =
          dumps.tensors.try_emplace({tensor->index, tensor->name}, *dump);
      if (!source_.is_log) {
        if (is_new || earlier->second.tensor == dump->tensor) continue;
        fail<InputError>("{} and {} are both dumps of tensor {}, but differ; remove one",
                         printable(earlier->second.path), printable(dump->path),
                         quote(tensor->name));
      }
      // A line such as "layer 3: 120" may look like a short dump, and so gives way to a whole one.
      if (!dump->is_short()) dumps.runs = std::max(dumps.runs, ++runs[tensor]);
      if (dump->is_short() ? dump->count > earlier->second.count : runs[tensor] <= run_)
        earlier->second = std::move(*dump);
    }
    if (!source_.is_log) std::ranges::sort(dumps.unmatched);
    const auto is_dumped = [&](const TensorInfo& tensor) { return dumps.find(tensor) != nullptr; };
    if (std::ranges::none_of(directory_.layer_outputs(), is_dumped)) refuse(dumps);
    return dumps;
  }

 private:
  // What a heading says outright needs no guess.
  const TensorInfo* tensor_of(const DumpEntry& entry, DumpNames names) const {
    const bool was_guessed = is_guessed_ && !DumpDirectory::is_number(entry);
    return directory_.find(entry, was_guessed ? DumpNames::kUnknown : names);
  }

  // Nothing for what only looked like an input, such as the lines after "input ready".
  std::optional<Dump> read(const DumpEntry& entry, const TensorInfo& tensor) const {
    const bool is_doubtful = source_.is_log && entry.mention.input;
    try {
      auto [elements, count] = entry.read(tensor, reading_);
      if (is_doubtful && count < elements.size()) return std::nullopt;
      return Dump{std::move(elements), count, entry.place};
    } catch (const Error&) {
      if (!is_doubtful) throw;
      return std::nullopt;
    }
  }

  Fit fit_of(std::span<const DumpEntry* const> entries, DumpNames names) const {
    formats::Reading reading = reading_;
    reading.fallback = Radix::kDecimal;
    Fit fit = Fit::kWhole;
    for (const DumpEntry* entry : entries) {
      const TensorInfo* tensor = tensor_of(*entry, names);
      if (tensor == nullptr) return Fit::kLeavesFiles;
      try {
        const formats::Saved saved = entry->read(*tensor, reading);
        if (saved.count < saved.tensor.size()) fit = std::min(fit, Fit::kShortensFiles);
      } catch (const Error&) {
        fit = Fit::kBreaksFiles;
      }
    }
    return fit;
  }

  // That has .npy files under the tensors' names, and one for every layer unless some were removed.
  bool is_from_dump_all() const {
    std::set<const TensorInfo*> named;
    bool has_words = false;
    for (const DumpEntry& entry : source_.entries) {
      const TensorInfo* tensor = tensor_of(entry, DumpNames::kName);
      if (tensor == nullptr || !entry.place.ends_with(".npy")) continue;
      named.insert(tensor);
      has_words |= !DumpDirectory::is_number(entry);
    }
    return has_words || named.size() >= directory_.layer_outputs().size();
  }

  void choose_names() {
    using enum DumpNames;
    is_guessed_ = true;
    std::vector<const DumpEntry*> numbered;
    for (const DumpEntry& entry : source_.entries) {
      const auto matches = [&](DumpNames names) { return tensor_of(entry, names) != nullptr; };
      if (DumpDirectory::is_number(entry) &&
          std::ranges::any_of(std::array{kName, kIndex, kLayer}, matches))
        numbered.push_back(&entry);
    }
    std::map<Fit, std::vector<DumpNames>> by_fit;
    for (const DumpNames names : {kName, kIndex, kLayer})
      by_fit[fit_of(numbered, names)].push_back(names);
    const auto& [fit, best] = *by_fit.rbegin();
    names_ = best[0];
    // Reading a broken file will name its fault.
    if (fit == Fit::kBreaksFiles || (fit == Fit::kWhole && names_ == kName && is_from_dump_all()))
      return;
    for (const DumpEntry* entry : numbered) {
      std::set<const TensorInfo*> meanings;
      for (const DumpNames names : best) meanings.insert(tensor_of(*entry, names));
      if (meanings.size() == 1) continue;
      fail<InputError>(
          "{}: its number may be a tensor's name, a tensor's index or a layer, and {}; give "
          "--dump-names name, index or layer",
          printable(entry->place),
          fit == Fit::kLeavesFiles ? "none of these suits every file" : "the sizes do not tell");
    }
  }

  Radix common_radix() const {
    std::set<Radix> shown;
    for (const DumpEntry& entry : source_.entries) {
      const TensorInfo* tensor = tensor_of(entry, names_);
      if (tensor != nullptr) shown.insert(entry.radix_shown(*tensor));
    }
    shown.erase(Radix::kUnknown);
    return shown.size() == 1 ? *shown.begin() : Radix::kUnknown;
  }

  [[noreturn]] void refuse(const Dumps& dumps) const {
    if (source_.is_log) {
      fail<InputError>(
          "{}: no dump in it matches a layer's output. A dump is a line such as \"tensor 5\" or "
          "\"layer 0\", and the numbers after it",
          source_.path);
    }
    fail<InputError>(
        "{}: no file matches a layer's output ({}). Dumps are .npy, .bin or text, named as by "
        "`assay run --dump-all`, by tensor index or by layer; for this model, such as {}",
        source_.path,
        dumps.unmatched.empty() ? "it has no other files" : "one is " + quote(dumps.unmatched[0]),
        directory_.examples());
  }

  const DumpSource& source_;
  DumpDirectory directory_;
  formats::Reading reading_;
  /// Which of a log's runs counts.
  int64_t run_;
  DumpNames names_;
  bool is_guessed_ = false;
};

}  // namespace

const Dump* Dumps::find(const TensorInfo& tensor) const {
  const auto found = tensors.find({tensor.index, tensor.name});
  return found == tensors.end() ? nullptr : &found->second;
}

Tensor Dump::completed_by(const Tensor& rest) const {
  Tensor whole = rest;
  std::copy_n(tensor.bytes().begin(), count * size_of(tensor.dtype()), whole.bytes().begin());
  return whole;
}

std::optional<Tensor> input_among(const DumpSource& source, const DiffRequest& request,
                                  const TensorInfo& input, size_t position) {
  const formats::Reading reading{
      .radix = request.trace.inputs.radix, .is_dump = true, .limits = request.trace.options.limits};
  for (const DumpEntry& entry : source.entries) {
    const bool is_indexed = request.names != DumpNames::kLayer && request.names != DumpNames::kName;
    const bool is_named =
        (!entry.stem.empty() && lower_case(entry.stem) == lower_case(input.name)) ||
        entry.mention.input == static_cast<int>(position) || entry.mention.tensor == input.index ||
        (is_indexed && number_in<int>(entry.stem) == input.index);
    if (!is_named) continue;
    try {
      formats::Saved saved = entry.read(input, reading);
      if (saved.count == saved.tensor.size()) return std::move(saved.tensor);
    } catch (const Error&) {
      continue;  // Its number may be a layer's.
    }
  }
  return std::nullopt;
}

Dumps read_dumps(const DumpSource& source, const DiffRequest& request, const Model& model,
                 const Trace& trace) {
  return DumpReader(source, request, model, trace).read();
}

Dumps dumps_of(const Trace& trace) {
  Dumps dumps;
  for (const graph::ValueId id : api::layer_outputs(trace.graph())) {
    const std::vector<TensorInfo> ports = trace.ports(id);
    for (size_t i = 0; i < ports.size(); ++i) {
      const Tensor& array = trace.arrays(id)[i];
      dumps.tensors.try_emplace({ports[i].index, ports[i].name}, Dump{array, array.size()});
    }
  }
  return dumps;
}

}  // namespace assay::tools
