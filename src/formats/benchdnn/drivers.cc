#include "formats/benchdnn/drivers.h"

#include "base/fail.h"
#include "base/text.h"

namespace assay::formats::benchdnn {
namespace {

constexpr std::string_view kImageColumns = "%dir%,%sdt%,%bia_dt%,%stag%,%wtag%,%dtag%,%alg%";

constexpr Driver kDrivers[] = {
    {"conv", "mb1ic16ih32oc32kh3ph1",
     [](std::string_view text) -> Sizes { return parse_descriptor(text); }, kImageColumns},
    {"deconv", "mb1ic16ih16oc8kh4sh2ph1",
     [](std::string_view text) -> Sizes { return parse_descriptor(text, true); }, kImageColumns},
    {"matmul", "10x30:30x20", [](std::string_view text) -> Sizes { return parse_matrices(text); },
     "%sdt%,%bia_dt%,%stag%,%wtag%,%dtag%", false},
};

}  // namespace

const Driver& driver_named(std::string_view name) {
  for (const Driver& driver : kDrivers) {
    if (driver.name == name) return driver;
  }
  fail<InputError>("there is no driver {}", quote(name));
}

}  // namespace assay::formats::benchdnn
