/* The driver of the HDC, DistriHD and PAAP-HD classifiers, and the layout of model.bin. C99. */
#ifndef NEARSIM_FIRMWARE_CLASSIFIER_H
#define NEARSIM_FIRMWARE_CLASSIFIER_H

#include "nearsim/modules/firmware/device.h"

#define NEARSIM_MODEL_MAGIC UINT64_C(0x4d4d49535241454e) /* "NEARSIMM" */
#define NEARSIM_MODEL_VERSION 1

/* Offsets are relative to the start of the file, and are multiples of 8. */
struct nearsim_model_list {
    uint64_t offset, count;
};
struct nearsim_model_memory {
    uint64_t number, offset, bytes;
};
struct nearsim_model_range {
    float low, high;
};
struct nearsim_model_size {
    char name[40];
    uint64_t value;
};

/* The header of model.bin. */
struct nearsim_model {
    uint64_t magic;
    uint64_t version;
    uint64_t bytes; /* file size */
    char pipeline[16];
    uint64_t sample_levels;
    struct nearsim_model_list memories; /* nearsim_model_memory entries, in load order */
    struct nearsim_model_list ranges;   /* one nearsim_model_range per feature */
    struct nearsim_model_list sizes;    /* nearsim_model_size entries: the hardware parameters */
};

static inline const void* nearsim_model_at(const struct nearsim_model* model, uint64_t offset) {
    return (const uint8_t*)model + offset;
}

static inline int nearsim_model_holds(const struct nearsim_model* model, uint64_t offset, uint64_t count,
                                      uint64_t size) {
    return offset % 8 == 0 && offset <= model->bytes && count <= (model->bytes - offset) / size ? 1 : 0;
}

/* `file` must be 8-byte aligned. Returns NULL unless it is a complete model of this version. */
static inline const struct nearsim_model* nearsim_model_open(const void* file, uint64_t bytes) {
    const struct nearsim_model* model = (const struct nearsim_model*)file;
    if (bytes < sizeof *model || model->magic != NEARSIM_MODEL_MAGIC ||
        model->version != NEARSIM_MODEL_VERSION || model->bytes > bytes ||
        !nearsim_model_holds(model, model->memories.offset, model->memories.count,
                             sizeof(struct nearsim_model_memory)) ||
        !nearsim_model_holds(model, model->ranges.offset, model->ranges.count,
                             sizeof(struct nearsim_model_range)) ||
        !nearsim_model_holds(model, model->sizes.offset, model->sizes.count,
                             sizeof(struct nearsim_model_size))) {
        return NULL;
    }
    const struct nearsim_model_memory* memory =
        (const struct nearsim_model_memory*)nearsim_model_at(model, model->memories.offset);
    for (uint64_t i = 0; i < model->memories.count; ++i, ++memory) {
        if (!nearsim_model_holds(model, memory->offset, memory->bytes, 1)) return NULL;
    }
    return model;
}

/* Quantises `values`, in the units of the training data, to a sample of one byte per feature. */
static inline void nearsim_model_quantise(const struct nearsim_model* model, const float* values,
                                          uint8_t* sample) {
    const struct nearsim_model_range* range =
        (const struct nearsim_model_range*)nearsim_model_at(model, model->ranges.offset);
    const double levels = (double)model->sample_levels;
    for (uint64_t i = 0; i < model->ranges.count; ++i, ++range) {
        const double gain = range->high > range->low ? levels / ((double)range->high - range->low) : 0;
        const double level = ((double)values[i] - range->low) * gain;
        sample[i] = (uint8_t)(level >= levels - 1 ? levels - 1 : level > 0 ? level : 0);
    }
}

/* Sets word `word` of a model memory whose words have `width` bits, up to 64. */
static inline void nearsim_put_word(uint8_t* memory, uint64_t word, uint64_t width, uint64_t value) {
    for (uint64_t bit = word * width; bit < (word + 1) * width; ++bit, value >>= 1)
        memory[bit / 8] = (uint8_t)((memory[bit / 8] & ~(1U << bit % 8)) | (value & 1) << bit % 8);
}

/* Configures one pass over `count` samples. The operation determines which addresses are used. */
static inline void nearsim_classifier_set_job(const struct nearsim_device* device, uint64_t operation,
                                              uint64_t source, uint64_t count, uint64_t labels,
                                              uint64_t results) {
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_OPERATION, operation);
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_SOURCE_ADDRESS, source);
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_COUNT, count);
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_LABELS_ADDRESS, labels);
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_RESULTS_ADDRESS, results);
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_REPEATS, 0);
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_ENCODED, 0);
}

/* Copies `bytes` bytes from `address` into a NEARSIM_CLASSIFIER_MEMORY_*. Returns the result of
 * nearsim_finish(). */
static inline uint64_t nearsim_classifier_load(const struct nearsim_device* device, uint64_t memory,
                                               uint64_t address, uint64_t bytes) {
    nearsim_classifier_set_job(device, NEARSIM_CLASSIFIER_OPERATION_LOAD, address, bytes, 0, 0);
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_MEMORY, memory);
    return nearsim_run(device);
}

/* Loads all memories of a model whose file is at bus address `address`. Returns 0 or the first error. */
static inline uint64_t nearsim_classifier_load_model(const struct nearsim_device* device,
                                                     const struct nearsim_model* model, uint64_t address) {
    const struct nearsim_model_memory* memory =
        (const struct nearsim_model_memory*)nearsim_model_at(model, model->memories.offset);
    uint64_t error = 0;
    for (uint64_t i = 0; i < model->memories.count && error == 0; ++i, ++memory)
        error = nearsim_classifier_load(device, memory->number, address + memory->offset, memory->bytes);
    return error;
}

#endif
