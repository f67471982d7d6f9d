#include <cstdlib>
#include <systemc>

#include "nearsim/algorithms/simd.h"
#include "nearsim/cli/command.h"

int sc_main(int argc, char* argv[]) { return nearsim::run_command(argc, argv); }

// Replaces SystemC's main(), which prints a banner.
int main(int argc, char* argv[]) {
    setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1);
    if (std::getenv("NEARSIM_NO_AVX512") != nullptr) nearsim::disable_avx512();
    return sc_core::sc_elab_and_sim(argc, argv);
}
