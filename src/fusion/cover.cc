#include "fusion/cover.h"

namespace assay::fusion {

using graph::kNone;

int Cover::fusable_reader(graph::ValueId value, Op op) const {
  const int reader = dataflow_.sole_reader(value);
  return is_free(reader) && node(reader).op == op ? reader : kNone;
}

int Cover::fusable_producer(graph::ValueId value, Op op) const {
  const int producer = dataflow_.sole_reader(value) == kNone ? kNone : dataflow_.producer(value);
  return is_free(producer) && node(producer).op == op ? producer : kNone;
}

}  // namespace assay::fusion
