#include "tools/export/draft_folder.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/fail.h"

namespace assay::tools {

namespace fs = std::filesystem;

// The draft lies in the nearest folder that exists, so that it is on the target's file system.
DraftFolder::DraftFolder(const std::string& target) : target_(target) {
  if (target.empty()) fail<InputError>("the output folder must have a name");
  std::error_code ignored;
  fs::path home = fs::absolute(target);
  while (!fs::exists(home, ignored)) home = home.parent_path();
  draft_ = home / ".assay-XXXXXX";
  if (mkdtemp(draft_.data()) == nullptr) {
    fail<FileError>("{}: cannot write: {}", target, std::generic_category().message(errno));
  }
}

DraftFolder::~DraftFolder() { discard(""); }

std::string DraftFolder::path_of(const std::string& name) const { return fs::path(draft_) / name; }

std::string DraftFolder::target_of(const std::string& name) const {
  return name.empty() ? target_ : (fs::path(target_) / name).string();
}

std::string DraftFolder::name() const {
  return (fs::absolute(target_) / "").lexically_normal().parent_path().filename();
}

void DraftFolder::discard(const std::string& name) const {
  std::error_code ignored;
  fs::remove_all(path_of(name), ignored);
}

std::vector<std::string> DraftFolder::publish(const std::string& model) const {
  std::vector<std::string> names, paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft_)) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(draft_));
  }
  std::ranges::sort(names);
  std::error_code error;
  for (const std::string& name : names) {
    const std::string& path = paths.emplace_back(target_of(name));
    if (fs::equivalent(path, model, error)) {
      fail<InputError>("{}: it is the model, and would be replaced; choose another folder", path);
    }
    if (fs::is_directory(path, error)) fail<FileError>("{}: cannot write: it is a folder", path);
  }
  PostponedEnd::check();
  for (size_t i = 0; i < names.size(); ++i) {
    fs::create_directories(fs::path(paths[i]).parent_path(), error);
    if (!error) fs::rename(path_of(names[i]), paths[i], error);
    if (error) fail<FileError>("{}: cannot write: {}", paths[i], error.message());
  }
  return paths;
}

}  // namespace assay::tools
