#include "nearsim/testbench/ranks.h"

#include <dlfcn.h>

#include <filesystem>

#include "nearsim/core/error.h"

namespace nearsim {
namespace {

constexpr const char* world_size_variable = "OMPI_COMM_WORLD_SIZE";
bool forked_from_rank = false;

/// Loads MPI as a plugin. Linking it would load the MPI libraries in every run.
Ranks* load_mpi() {
    constexpr const char* name = "libnearsim_mpi.so";
    const auto local_plugin_path = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
    // The installed executable, and any program that links nearsim::main, has the plugin in its RUNPATH.
    void* plugin = dlopen(std::filesystem::exists(local_plugin_path) ? local_plugin_path.c_str() : name,
                          RTLD_NOW | RTLD_GLOBAL);
    if (plugin == nullptr) {
        throw InputError(
            std::string("mpirun: cannot load the MPI plugin; install libopenmpi-dev and rebuild (") +
            dlerror() + ")");
    }
    Ranks* ranks = reinterpret_cast<decltype(&nearsim_start_mpi)>(dlsym(plugin, "nearsim_start_mpi"))();
    // A nearsim child process must not identify itself as an MPI rank.
    unsetenv(world_size_variable);
    return ranks;
}

}  // namespace

bool Ranks::is_mpi_launch() {
    static const bool has_multiple_ranks = [] {
        const char* size = std::getenv(world_size_variable);
        return size != nullptr && std::string_view(size) != "1";
    }();
    return has_multiple_ranks && !forked_from_rank;
}

void Ranks::disable_mpi() { forked_from_rank = true; }

Ranks& Ranks::get_world() {
    static Ranks single_rank;
    static Ranks* const world = is_mpi_launch() ? load_mpi() : &single_rank;
    return *world;
}

}  // namespace nearsim
