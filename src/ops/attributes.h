// The attributes that the rows of the operator table declare.
#pragma once

#include "graph/attributes.h"

namespace assay {

enum class NanMode { kPropagate, kIgnore };
enum class RoundingMode { kSingleRound, kInexactRound, kDoubleRound };
enum class ResizeMode { kNearest, kBilinear };
enum class BlockSize { k1, k32 };

namespace attr {

using graph::Key;
using List = std::vector<int64_t>;

// TOSA's, by the specification's names.
inline constexpr Key<bool> kLocalBound{"local_bound"};
inline constexpr Key<bool> kInverse{"inverse"};
inline constexpr Key<bool> kRound{"round"};
inline constexpr Key<bool> kScale32{"scale32"};
inline constexpr Key<bool> kPerChannel{"per_channel"};
inline constexpr Key<bool> kInputUnsigned{"input_unsigned"};
inline constexpr Key<bool> kOutputUnsigned{"output_unsigned"};
inline constexpr Key<bool> kAllowBroadcast{"allow_broadcast"};
inline constexpr Key<int64_t> kAxis{"axis"};
inline constexpr Key<double> kMinVal{"min_val"};
inline constexpr Key<double> kMaxVal{"max_val"};
inline constexpr Key<List> kPad{"pad"};
inline constexpr Key<List> kOutPad{"out_pad"};
inline constexpr Key<List> kStride{"stride"};
inline constexpr Key<List> kDilation{"dilation"};
inline constexpr Key<List> kKernel{"kernel"};
inline constexpr Key<List> kPerms{"perms"};
inline constexpr Key<DType> kAccType{"acc_type"};
inline constexpr Key<std::string> kOperatorName{"operator_name"};
inline constexpr Key<std::string> kDomainName{"domain_name"};
inline constexpr Key<std::string> kImplementationAttrs{"implementation_attrs"};

inline constexpr std::string_view kNanModes[] = {"PROPAGATE", "IGNORE"};
inline constexpr Key<NanMode> kNanMode{"nan_mode", kNanModes};
inline constexpr std::string_view kRoundingModes[] = {"SINGLE_ROUND", "INEXACT_ROUND",
                                                      "DOUBLE_ROUND"};
inline constexpr Key<RoundingMode> kRoundingMode{"rounding_mode", kRoundingModes};
inline constexpr std::string_view kResizeModes[] = {"NEAREST", "BILINEAR"};
inline constexpr Key<ResizeMode> kMode{"mode", kResizeModes};
inline constexpr std::string_view kBlockSizes[] = {"BLOCK_SIZE_1", "BLOCK_SIZE_32"};
inline constexpr Key<BlockSize> kBlockSize{"block_size", kBlockSizes};

// Assay's own. The operators that declare them say what they mean.
inline constexpr Key<bool> kHalfRange{"half_range"};
inline constexpr Key<bool> kToEnd{"to_end"};
inline constexpr Key<bool> kDoubleRound{"double_round"};
inline constexpr Key<bool> kCellDoubleRound{"cell_double_round"};
inline constexpr Key<bool> kSaturatesParts{"saturates_parts"};
inline constexpr Key<bool> kWidenFirst{"widen_first"};
inline constexpr Key<bool> kTiesAway{"ties_away"};
inline constexpr Key<bool> kUseRegularNms{"use_regular_nms"};
inline constexpr Key<bool> kClampsNoise{"clamps_noise"};
inline constexpr Key<int64_t> kVariable{"variable"};
inline constexpr Key<int64_t> kGroups{"groups"};
inline constexpr Key<int64_t> kMultiplier{"multiplier"};
inline constexpr Key<int64_t> kShift{"shift"};
inline constexpr Key<int64_t> kInputZp{"input_zp"};
inline constexpr Key<int64_t> kHiddenZp{"hidden_zp"};
inline constexpr Key<int64_t> kCellClip{"cell_clip"};
inline constexpr Key<int64_t> kTimeAxis{"time_axis"};
inline constexpr Key<int64_t> kLeastVariance{"least_variance"};
inline constexpr Key<int64_t> kMaxDetections{"max_detections"};
inline constexpr Key<int64_t> kMaxClassesPerDetection{"max_classes_per_detection"};
inline constexpr Key<int64_t> kDetectionsPerClass{"detections_per_class"};
inline constexpr Key<int64_t> kNumClasses{"num_classes"};
inline constexpr Key<double> kRatio{"ratio"};
inline constexpr Key<double> kNmsScoreThreshold{"nms_score_threshold"};
inline constexpr Key<double> kNmsIouThreshold{"nms_iou_threshold"};
inline constexpr Key<double> kYScale{"y_scale"};
inline constexpr Key<double> kXScale{"x_scale"};
inline constexpr Key<double> kHScale{"h_scale"};
inline constexpr Key<double> kWScale{"w_scale"};
inline constexpr Key<List> kOutputSize{"output_size"};
inline constexpr Key<List> kMultipliers{"multipliers"};
inline constexpr Key<List> kShifts{"shifts"};

}  // namespace attr
}  // namespace assay
