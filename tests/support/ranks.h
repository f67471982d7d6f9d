#pragma once

#include <unistd.h>

#include "support/command.h"

namespace nearsim::test {

inline bool is_built_with_mpi() {
    return exists(std::filesystem::path(NEARSIM_COMMAND).replace_filename("libnearsim_mpi.so"));
}

/// Open MPI refuses to run as root, so root runs a copy of the executable as user `nobody`.
inline ProcessResult run_with_mpi(const ScratchDirectory& scratch, const StringList& arguments) {
    namespace fs = std::filesystem;
    for (const char* name : {"nearsim", "libnearsim_mpi.so"})
        fs::copy_file(fs::path(NEARSIM_COMMAND).replace_filename(name), scratch / name,
                      fs::copy_options::skip_existing);
    fs::permissions(scratch / "", fs::perms::all);
    const StringList user = geteuid() == 0
                                ? StringList{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
                                : StringList{};
    return run_program(user +
                       StringList{"env", "-C", scratch / "", "HOME=" + (scratch / "").string(),
                                  "ASAN_OPTIONS=detect_leaks=0", "mpirun", "-n", "3", "--oversubscribe",
                                  "--mca", "pml", "ob1", "--mca", "btl", "self,vader", scratch / "nearsim"} +
                       arguments);
}

}  // namespace nearsim::test
