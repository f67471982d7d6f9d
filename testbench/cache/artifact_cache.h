#pragma once

#include <functional>
#include <iosfwd>
#include <string>

namespace nearsim {

/// A cache of the data sets and models that the points of a sweep share. Its lifetime is one sweep, during
/// which no input file changes, so a key may contain a file's path instead of its content.
class ArtifactCache {
public:
    /// The cache that workloads use; null outside a sweep.
    static inline ArtifactCache* current = nullptr;

    virtual ~ArtifactCache() = default;

    /// The first process to request `key` calls `compute_and_store`. Other processes block until the entry is
    /// written, then call `load`.
    virtual void get_or_create(const std::string& key,
                               const std::function<void(std::ostream&)>& compute_and_store,
                               const std::function<void(std::istream&)>& load) = 0;
};

}  // namespace nearsim
