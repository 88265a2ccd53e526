#include "assay/custom.h"

#include <map>
#include <mutex>

#include "base/fail.h"
#include "base/fork.h"
#include "base/text.h"
#include "graph/fit.h"
#include "ops/families.h"

namespace assay {
namespace {

class Registry {
 public:
  static Registry& instance() {
    static Registry registry;
    return registry;
  }

  void set(const std::string& name, const std::string& domain, CustomOperator function) {
    const std::scoped_lock lock(lock_);
    functions_[{name, domain}].swap(function);
  }

  CustomOperator find(const ops::Site& site) const {
    const std::string& name = site.attributes().get(attr::kOperatorName);
    const std::string& domain = site.attributes().get(attr::kDomainName);
    const std::scoped_lock lock(lock_);
    for (const std::string& candidate : {domain, std::string()}) {
      const auto found = functions_.find({name, candidate});
      if (found != functions_.end() && found->second) return found->second;
    }
    fail<UnsupportedError>(
        "custom operator {} of domain {} is not implemented; register a function for it with "
        "register_custom_operator",
        quote(name), quote(domain));
  }

 private:
  mutable TurnLock lock_;
  std::map<std::pair<std::string, std::string>, CustomOperator> functions_;
};

void check_custom(ops::Check& check) { Registry::instance().find(check); }

void run_custom(const ops::Call& call) {
  std::vector<TensorView> inputs;
  for (const ops::Operand& input : call.inputs()) {
    inputs.push_back({input.storage(), input.shape(), input.data()});
  }
  const std::vector<Tensor> results =
      Registry::instance().find(call)(inputs, call.attributes().get(attr::kImplementationAttrs));
  if (results.size() != call.outputs().size()) {
    fail<InputError>("the function must return {} tensors, but returned {}", call.outputs().size(),
                     results.size());
  }
  for (size_t i = 0; i < results.size(); ++i) {
    const ops::Operand& output = call.output(i);
    const Tensor result = in_context(fmt::format("the function's result {}", i), [&] {
      return graph::fit(results[i], {.dtype = output.storage(), .shape = output.shape()});
    });
    std::copy(result.bytes().begin(), result.bytes().end(), output.data());
  }
}

}  // namespace

void register_custom_operator(const std::string& name, CustomOperator function,
                              const std::string& domain) {
  Registry::instance().set(name, domain, std::move(function));
}

std::vector<ops::Operator> ops::custom_operators() {
  return {
      {Op::kCustom,
       "input_list...: any -> output_list...: any",
       {},
       check_custom,
       run_custom,
       {.attributes = {attr::kOperatorName, attr::kDomainName, attr::kImplementationAttrs},
        .traits = kEffects}},
  };
}

}  // namespace assay
