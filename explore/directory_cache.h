#pragma once

#include <filesystem>

#include "nearsim/testbench/cache/artifact_cache.h"

namespace nearsim {

/// An ArtifactCache with one file per key, shared by all processes that use the same directory. It is the
/// current cache for as long as it exists.
class DirectoryCache : public ArtifactCache {
public:
    explicit DirectoryCache(std::filesystem::path directory) : directory_(std::move(directory)) {
        current = this;
    }
    DirectoryCache(const DirectoryCache&) = delete;
    ~DirectoryCache() override { current = nullptr; }

    void get_or_create(const std::string& key, const std::function<void(std::ostream&)>& compute_and_store,
                       const std::function<void(std::istream&)>& load) override;

private:
    std::filesystem::path directory_;
};

}  // namespace nearsim
