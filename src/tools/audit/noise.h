// How far each layer of a quantized model lies from its float original.
#pragma once

#include <memory>
#include <vector>

#include "tools/audit/audit.h"
#include "tools/audit/pairing.h"

namespace assay::tools {

class NoiseMeter {
 public:
  /// `reals` is the sample that `quantized` has run.
  NoiseMeter(const Trace& quantized, const ModelFile& original, const std::vector<Tensor>& reals);

  /// Counts that trace's latest run, which was on these real numbers.
  void add(const std::vector<Tensor>& reals);
  void report(AuditResult& result) const;

 private:
  struct Powers {
    double signal = 0;
    double noise = 0;

    void add(const Tensor& exact, const Tensor& approximate);
    double decibels() const;
  };

  /// A float layer on its own.
  struct Part {
    std::vector<graph::ValueId> inputs;
    Session session;
  };

  struct Probe {
    Pair pair;
    std::vector<Part> parts;
    Powers own;
    Powers accumulated;
  };

  Tensor run_alone(Probe& probe) const;

  const Trace& quantized_;
  std::unique_ptr<Trace> real_;
  Pairing pairing_;
  std::vector<Probe> probes_;
  int64_t samples_ = 0;
  int64_t agreeing_ = 0;
};

}  // namespace assay::tools
