bool has_blocks_presets_and_costs();

extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return has_blocks_presets_and_costs() ? 0 : 1; }
