#pragma once

#include "nearsim/testbench/results/result_folder.h"

namespace nearsim {

/// Writes neighbors.csv for both the accelerator and the host engine.
class NeighborsFile {
public:
    explicit NeighborsFile(ResultFiles& files) : file_(files.open("neighbors.csv")) {
        file_.print("query,rank,index,distance,valid\n");
    }

    template <class Distance>
    void write_row(size_t query, size_t rank, size_t index, Distance distance, bool valid) {
        file_.print(FMT_COMPILE("{},{},{},{},{}\n"), query, rank, index, distance, valid ? '1' : '0');
    }
    void close() { file_.close(); }

private:
    OutputFile file_;
};

}  // namespace nearsim
