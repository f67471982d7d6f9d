#include "nearsim/explore/directory_cache.h"

#include <sys/file.h>

#include <fstream>
#include <memory>

#include "nearsim/core/file.h"
#include "nearsim/testbench/cache/digest.h"

namespace nearsim {

void DirectoryCache::get_or_create(const std::string& key,
                                   const std::function<void(std::ostream&)>& compute_and_store,
                                   const std::function<void(std::istream&)>& load) {
    const std::string entry_path = directory_ / compute_digest(key);
    if (!std::filesystem::exists(entry_path)) {
        // If the file system does not support locks, the only effect is duplicate computation.
        const std::unique_ptr<FILE, int (*)(FILE*)> lock(std::fopen((entry_path + ".lock").c_str(), "w"),
                                                         std::fclose);
        if (lock) flock(fileno(lock.get()), LOCK_EX);
        if (!std::filesystem::exists(entry_path)) return write_file(entry_path, compute_and_store);
    }
    std::ifstream stream(entry_path, std::ios::binary);
    load(stream);
}

}  // namespace nearsim
