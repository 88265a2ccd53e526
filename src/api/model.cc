#include "assay/model.h"

#include "api/model_state.h"
#include "base/file.h"

namespace assay {

Model Model::load(const std::string& path, const Options& options) {
  return api::model_of(path, read_file(path, options.limits.file_bytes), options);
}

Model Model::from_bytes(std::span<const std::byte> file, const Options& options) {
  return api::model_of("the model", Bytes::copy_of(file), options);
}

const std::vector<TensorInfo>& Model::inputs() const { return state_->inputs(); }

const std::vector<TensorInfo>& Model::outputs() const { return state_->outputs(); }

const std::vector<TensorInfo>& Model::tensors() const { return state_->tensors(); }

const std::vector<TensorInfo>& Model::variables() const { return state_->variables(); }

const Options& Model::options() const { return state_->options(); }

Session Model::session() const { return Session(state_); }

}  // namespace assay
