#include "tools/diff/matching.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_set>

#include "base/interrupt.h"
#include "graph/elements.h"

namespace assay::tools {
namespace {

using graph::kNone;
using graph::ValueId;
using Values = std::vector<ValueId>;
using Overrides = std::unordered_map<ValueId, Arrays>;

// How far the search and the experiments go: tensors of theirs, trials for each of ours, and
// layers.
constexpr size_t kMostNeighbours = 96, kMostTrials = 6, kLookahead = 12, kMostAnchors = 16;
constexpr double kClose = 0.2;

// The mean difference over the mean spread of ours: about 1 for unrelated values.
double distance(const Tensor& ours, const Tensor& theirs) {
  const auto at = [&](const Tensor& tensor, int64_t i) {
    const double value = graph::load_real(ours.dtype(), tensor.bytes().data(), i);
    return std::isfinite(value) ? value : 0;
  };
  double mean = 0, spread = 1e-30, apart = 0;
  for (int64_t i = 0; i < ours.size(); ++i) mean += at(ours, i) / static_cast<double>(ours.size());
  for (int64_t i = 0; i < ours.size(); ++i) {
    spread += std::abs(at(ours, i) - mean);
    apart += std::abs(at(ours, i) - at(theirs, i));
  }
  return apart / spread;
}

class Matcher {
 public:
  Matcher(const TracedGraph& ours, const TracedGraph& theirs, const Partners& ends,
          const Comparer& comparer)
      : ours_(ours), theirs_(theirs), ends_(ends), comparer_(comparer), partners_(ends) {}

  Partners run() {
    for (const ValueId id : ours_.trace().graph().main().inputs) pair(id, ends_.at(id));
    for (const int layer : ours_.trace().cutter().layers()) {
      poll_interrupt();
      const Values& outputs = ours_.layer(layer).outputs;
      std::vector<Arrays> expected = results_of(layer, {});
      for (size_t i = 0; i < outputs.size(); ++i) settle(layer, outputs[i], std::move(expected[i]));
    }
    return std::move(partners_);
  }

 private:
  struct Candidate {
    ValueId id;
    // Whether it has the same inputs and operator; and the same inputs, or else is one of them.
    bool is_structural;
    bool is_adjacent;
    double distance;
  };

  // What a layer gives on their values, as far as those are known.
  std::vector<Arrays> results_of(int layer, const Overrides& supposed) const {
    const auto value_of = [&](ValueId id) -> const Arrays& {
      for (const Overrides* overrides : {&supposed, &departures_}) {
        if (const auto found = overrides->find(id); found != overrides->end()) return found->second;
      }
      return ours_.arrays(id);
    };
    const auto departs = [&](ValueId id) {
      return supposed.contains(id) || departures_.contains(id);
    };
    std::vector<Arrays> own;
    for (const ValueId id : ours_.layer(layer).outputs) own.push_back(ours_.arrays(id));
    if (std::ranges::none_of(ours_.layer(layer).inputs, departs)) return own;
    try {
      return run_part(ours_.trace().cutter().cut(layer), ours_.trace().options(), value_of);
    } catch (const Error&) {
      return own;
    }
  }

  void note_value(ValueId id, Arrays arrays) {
    if (arrays != ours_.arrays(id)) departures_[id] = std::move(arrays);
  }

  void pair(ValueId id, ValueId partner) {
    partners_[id] = partner;
    anchors_[id] = {partner};
    claimed_.insert(theirs_.digest(partner));
    taken_.insert(partner);
    if (are_comparable(ours_.arrays(id), theirs_.arrays(partner)))
      note_value(id, in_form_of(ours_.arrays(id), theirs_.arrays(partner)));
  }

  // The partners of the nearest tensors before a layer that have one.
  Values anchors_of(int layer) const {
    Values anchors;
    for (const ValueId input : ours_.varying_inputs(layer)) {
      const auto found = anchors_.find(input);
      if (found == anchors_.end()) continue;
      std::ranges::copy_if(found->second, std::back_inserter(anchors), [&](ValueId id) {
        return anchors.size() < kMostAnchors && std::ranges::count(anchors, id) == 0;
      });
    }
    return anchors;
  }

  // Their tensors after the anchors that nothing accounts for, the nearest first.
  Values neighbours_of(const Values& anchors) const {
    Values open, found;
    for (const ValueId anchor : anchors) {
      const Values& equals = theirs_.holding(theirs_.digest(anchor));
      open.push_back(anchor);
      open.insert(open.end(), equals.begin(),
                  equals.begin() + std::min<int64_t>(std::ssize(equals), kMostNeighbours));
    }
    std::unordered_set<ValueId> seen(open.begin(), open.end());
    for (size_t next = 0; next < open.size() && found.size() < kMostNeighbours; ++next) {
      for (const int reader : theirs_.readers(open[next])) {
        for (const ValueId id : theirs_.layer(reader).outputs) {
          const Digest digest = theirs_.digest(id);
          if (claimed_.contains(digest) || !ours_.holding(digest).empty() ||
              !seen.insert(id).second)
            continue;
          open.push_back(id);
          found.push_back(id);
        }
      }
    }
    return found;
  }

  bool agrees(const Arrays& expected, ValueId id) const {
    if (!are_comparable(expected, theirs_.arrays(id))) return false;
    return std::ranges::equal(
        expected, in_form_of(expected, theirs_.arrays(id)),
        [&](const Tensor& a, const Tensor& b) { return comparer_.agrees(a, b); });
  }

  // Their tensor with this value, or kNone. Floats near the anchors may be rounded otherwise.
  ValueId find(int layer, ValueId id, const Arrays& expected, const Values& neighbours) const {
    if (const auto end = ends_.find(id); end != ends_.end())
      return agrees(expected, end->second) ? end->second : kNone;
    const Values& equals = theirs_.holding(digest_of(expected));
    const auto likeness = [&](ValueId other) {
      const int producer = theirs_.producer(other);
      const bool has_same_op =
          producer != kNone && theirs_.layer(producer).op == ours_.layer(layer).op;
      return std::tuple(!taken_.contains(other), has_same_op,
                        theirs_.arrays(other)[0].shape() == expected[0].shape());
    };
    if (!equals.empty()) {
      const ValueId best = *std::ranges::max_element(equals, {}, likeness);
      if (agrees(expected, best)) return best;
    }
    if (!is_float(expected[0].dtype())) return kNone;
    const auto near =
        std::ranges::find_if(neighbours, [&](ValueId other) { return agrees(expected, other); });
    return near == neighbours.end() ? kNone : *near;
  }

  // Whether it is made from the partners of a layer's inputs.
  bool has_same_inputs(int layer, ValueId other) const {
    const int producer = theirs_.producer(other);
    if (producer == kNone) return false;
    std::multiset<Digest> wanted, given;
    for (const ValueId input : ours_.varying_inputs(layer)) {
      const auto partner = partners_.find(input);
      if (partner == partners_.end()) return false;
      wanted.insert(theirs_.digest(partner->second));
    }
    for (const ValueId input : theirs_.varying_inputs(producer))
      given.insert(theirs_.digest(input));
    return wanted == given;
  }

  // The tensors of theirs that the next layers account for, if our `id` holds `value`.
  std::set<Digest> explained_by(ValueId id, const Arrays& value, const Values& neighbours) const {
    Overrides supposed;
    std::map<int, int> pending;
    const auto suppose = [&](ValueId tensor, Arrays arrays) {
      if (arrays != ours_.arrays(tensor)) supposed[tensor] = std::move(arrays);
      for (const int reader : ours_.readers(tensor)) pending[ours_.turn(reader)] = reader;
    };
    suppose(id, value);
    std::set<Digest> explained;
    for (size_t count = 0; count < kLookahead && !pending.empty(); ++count) {
      const int layer = pending.extract(pending.begin()).mapped();
      std::vector<Arrays> results = results_of(layer, supposed);
      for (size_t i = 0; i < results.size(); ++i) {
        const ValueId output = ours_.layer(layer).outputs[i],
                      match = find(layer, output, results[i], neighbours);
        if (match != kNone && !claimed_.contains(theirs_.digest(match)))
          explained.insert(theirs_.digest(match));
        suppose(output, std::move(results[i]));
      }
    }
    return explained;
  }

  std::vector<Candidate> candidates_for(int layer, const Arrays& expected, ValueId match,
                                        const Values& tensors) const {
    std::vector<Candidate> candidates;
    for (const ValueId id : tensors) {
      if (id == match || !are_comparable(expected, theirs_.arrays(id))) continue;
      const bool reads_same = has_same_inputs(layer, id);
      const bool is_structural =
          reads_same && theirs_.layer(theirs_.producer(id)).op == ours_.layer(layer).op;
      if (is_structural || match == kNone)
        candidates.push_back({id, is_structural,
                              reads_same || claimed_.contains(theirs_.digest(id)),
                              distance(expected[0], theirs_.arrays(id)[0])});
    }
    std::ranges::stable_sort(candidates, {}, [](const Candidate& each) {
      return std::tuple(!each.is_structural, !each.is_adjacent, each.distance);
    });
    candidates.resize(std::min(candidates.size(), kMostTrials));
    return candidates;
  }

  // A tensor of theirs that stands for `id` although it differs, or else `match`.
  ValueId changed_partner(int layer, ValueId id, const Arrays& expected, ValueId match,
                          const Values& anchors, const Values& neighbours) const {
    // They may have dropped the layer, or put one in its place that passes an input on.
    Values tensors = neighbours;
    for (const ValueId anchor : anchors) {
      const Values& equals = theirs_.holding(theirs_.digest(anchor));
      tensors.push_back(taken_.contains(equals.back()) ? anchor : equals.back());
    }
    const std::vector<Candidate> candidates = candidates_for(layer, expected, match, tensors);
    if (candidates.empty()) return match;
    const std::set<Digest> unchanged = explained_by(id, expected, neighbours);
    ValueId best = match;
    size_t most = unchanged.size();
    for (const Candidate& candidate : candidates) {
      const Digest digest = theirs_.digest(candidate.id);
      if (unchanged.contains(digest)) continue;
      std::set<Digest> explained =
          explained_by(id, in_form_of(expected, theirs_.arrays(candidate.id)), neighbours);
      explained.erase(digest);
      // The next layers may hide a small change, or be changed too.
      const bool wins_ties = best == kNone && !claimed_.contains(digest) &&
                             (candidate.is_structural || candidate.distance < kClose);
      if (explained.size() < most || (explained.size() == most && !wins_ties)) continue;
      best = candidate.id;
      most = explained.size();
    }
    return best;
  }

  void settle(int layer, ValueId id, Arrays expected) {
    if (const auto end = ends_.find(id); end != ends_.end()) return pair(id, end->second);
    const Values anchors = anchors_of(layer), neighbours = neighbours_of(anchors);
    ValueId partner = find(layer, id, expected, neighbours);
    if (ours_.is_live(id))
      partner = changed_partner(layer, id, expected, partner, anchors, neighbours);
    if (partner != kNone) return pair(id, partner);
    anchors_[id] = anchors;
    note_value(id, std::move(expected));
  }

  const TracedGraph& ours_;
  const TracedGraph& theirs_;
  const Partners& ends_;
  const Comparer& comparer_;
  Partners partners_;
  // Their values of our tensors, where those are not ours.
  Overrides departures_;
  // For each of our tensors, its partner, or else the anchors of its layer.
  std::unordered_map<ValueId, Values> anchors_;
  // The partners so far, and their values.
  std::unordered_set<ValueId> taken_;
  std::unordered_set<Digest> claimed_;
};

}  // namespace

Partners match_tensors(const TracedGraph& ours, const TracedGraph& theirs, const Partners& ends,
                       const Comparer& comparer) {
  return Matcher(ours, theirs, ends, comparer).run();
}

}  // namespace assay::tools
