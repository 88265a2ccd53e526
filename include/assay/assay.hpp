// All of Assay's C++ API.
#pragma once

#include "assay/custom.h"
#include "assay/dtype.h"
#include "assay/error.h"
#include "assay/io.h"
#include "assay/model.h"
#include "assay/options.h"
#include "assay/quantize.h"
#include "assay/tensor.h"
#include "assay/version.h"
