/* The driver of the kNN learner with a non-volatile memory. C99. A sample is a byte for each feature. */
#ifndef NEARSIM_FIRMWARE_NVM_LEARNER_H
#define NEARSIM_FIRMWARE_NVM_LEARNER_H

#include "nearsim/modules/firmware/device.h"

/* Values for the registers of the same names. */
struct nearsim_nvm_learner {
    uint64_t capacity, storage, bits, classes, k, weights;
};

/* `slots_used` is 0 to discard all stored examples, or the value that nearsim_nvm_learner_slots() returned
 * with the same settings. */
static inline void nearsim_nvm_learner_open(const struct nearsim_device* device,
                                            const struct nearsim_nvm_learner* settings, uint64_t slots_used) {
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_CAPACITY, settings->capacity);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_STORAGE, settings->storage);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_BITS, settings->bits);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_CLASSES, settings->classes);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_K, settings->k);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_WEIGHTS, settings->weights);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_SLOTS_USED, slots_used);
}

/* The examples survive a reset, but this count does not: software must save it. */
static inline uint64_t nearsim_nvm_learner_slots(const struct nearsim_device* device) {
    return nearsim_read(device, NEARSIM_NVM_LEARNER_REG_SLOTS_USED);
}

/* Configures a job that learns a new class from `count` examples. */
static inline void nearsim_nvm_learner_set_learning(const struct nearsim_device* device, uint64_t label,
                                                    uint64_t examples, uint64_t count, uint64_t seed) {
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_OPERATION, NEARSIM_NVM_LEARNER_OPERATION_LEARN);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_LABEL, label);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_SAMPLES_ADDRESS, examples);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_SAMPLE_COUNT, count);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_SEED, seed);
}

/* Configures a job that classifies `count` queries and writes one class byte per query. */
static inline void nearsim_nvm_learner_set_queries(const struct nearsim_device* device, uint64_t queries,
                                                   uint64_t count, uint64_t results) {
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_OPERATION, NEARSIM_NVM_LEARNER_OPERATION_CLASSIFY);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_SAMPLES_ADDRESS, queries);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_SAMPLE_COUNT, count);
    nearsim_write(device, NEARSIM_NVM_LEARNER_REG_RESULTS_ADDRESS, results);
}

#endif
