/* The driver of a kNN engine: lays out its buffers, fills them, and reads its results. C99.
 * Points are given row by row, as unsigned coordinates below 2^bits. */
#ifndef NEARSIM_FIRMWARE_KNN_H
#define NEARSIM_FIRMWARE_KNN_H

#include "nearsim/modules/firmware/device.h"

/* Values of the registers of the same names. */
struct nearsim_knn {
    uint64_t k, dimensions, bits, lanes, most_references, dimension_wise, sorts_references, sorts_queries;
};

/* Buffer addresses in the engine's address space. */
struct nearsim_knn_buffers {
    uint64_t planes, points, widths, queries, results, values, predictions, indices, boxes, query_order, work;
    uint64_t end;
};

/* One of a query's k results, nearest first. The distance is squared. */
struct nearsim_knn_neighbor {
    uint16_t valid; /* 0 if it was speculated, and its distance is a lower bound */
    uint16_t index[2];
    uint16_t distance[5];
};

static inline uint32_t nearsim_knn_index(const struct nearsim_knn_neighbor* neighbor) {
    return (uint32_t)neighbor->index[1] << 16 | neighbor->index[0];
}

/* Returns the low 64 bits of the distance; `distance[4]` holds the upper bits. */
static inline uint64_t nearsim_knn_distance(const struct nearsim_knn_neighbor* neighbor) {
    const uint16_t* part = neighbor->distance;
    return (uint64_t)part[3] << 48 | (uint64_t)part[2] << 32 | (uint64_t)part[1] << 16 | part[0];
}

static inline struct nearsim_knn nearsim_knn_probe(const struct nearsim_device* device) {
    struct nearsim_knn engine;
    engine.k = nearsim_read(device, NEARSIM_KNN_REG_K);
    engine.dimensions = nearsim_read(device, NEARSIM_KNN_REG_DIMENSIONS);
    engine.bits = nearsim_read(device, NEARSIM_KNN_REG_BITS);
    engine.lanes = nearsim_read(device, NEARSIM_KNN_REG_LANES);
    engine.most_references = nearsim_read(device, NEARSIM_KNN_REG_MOST_REFERENCES);
    engine.dimension_wise = nearsim_read(device, NEARSIM_KNN_REG_DIMENSION_WISE);
    engine.sorts_references = nearsim_read(device, NEARSIM_KNN_REG_SORTS_REFERENCES);
    engine.sorts_queries = nearsim_read(device, NEARSIM_KNN_REG_SORTS_QUERIES);
    return engine;
}

static inline uint64_t nearsim_knn_coordinate_bytes(const struct nearsim_knn* engine) {
    return engine->bits <= 8 ? 1 : engine->bits <= 16 ? 2 : 4;
}

static inline uint64_t nearsim_knn_take(uint64_t* next, uint64_t bytes) {
    const uint64_t address = *next;
    *next = (address + bytes + 4095) / 4096 * 4096;
    return address;
}

/* The largest job that a set of buffers must hold. */
struct nearsim_knn_capacity {
    uint64_t references, queries;
    uint64_t planes_per_batch; /* the sum of the widths; bits * dimensions holds any data */
    uint8_t has_index;         /* whether the engine has an index builder */
    uint8_t has_predictions;   /* whether jobs use the vote unit */
};

/* Allocates buffers from `base`. Those that `capacity` does not need take no space. */
static inline struct nearsim_knn_buffers nearsim_knn_plan_exact(const struct nearsim_knn* engine,
                                                                uint64_t base,
                                                                const struct nearsim_knn_capacity* capacity) {
    const uint64_t references = capacity->references, queries = capacity->queries;
    const uint64_t point_bytes = engine->dimensions * nearsim_knn_coordinate_bytes(engine);
    const uint64_t batch_count = (references + engine->lanes - 1) / engine->lanes;
    const uint64_t sorted_references = engine->sorts_references * references;
    const uint64_t sorted_queries = engine->sorts_queries * queries;
    const uint64_t sorted_points = sorted_references > sorted_queries ? sorted_references : sorted_queries;
    struct nearsim_knn_buffers buffers;
    buffers.planes =
        nearsim_knn_take(&base, batch_count * capacity->planes_per_batch * ((engine->lanes + 7) / 8));
    buffers.points = nearsim_knn_take(&base, references * point_bytes);
    buffers.widths = nearsim_knn_take(&base, engine->dimensions);
    buffers.queries = nearsim_knn_take(&base, queries * point_bytes);
    buffers.results = nearsim_knn_take(&base, queries * engine->k * sizeof(struct nearsim_knn_neighbor));
    buffers.indices = nearsim_knn_take(&base, 4 * sorted_references);
    buffers.boxes = nearsim_knn_take(&base, capacity->has_index ? batch_count * (2 * point_bytes + 4) : 0);
    buffers.query_order = nearsim_knn_take(&base, 4 * sorted_queries);
    buffers.work =
        nearsim_knn_take(&base, capacity->has_index ? 2 * sorted_points * (point_bytes + 4) + 16384 : 0);
    buffers.values = nearsim_knn_take(&base, capacity->has_predictions ? 8 * references : 0);
    buffers.predictions = nearsim_knn_take(&base, capacity->has_predictions ? 8 * queries : 0);
    buffers.end = base;
    return buffers;
}

/* Allocates buffers from `base` for any job of up to `references` references and `queries` queries. */
static inline struct nearsim_knn_buffers nearsim_knn_plan(const struct nearsim_knn* engine, uint64_t base,
                                                          uint64_t references, uint64_t queries) {
    const struct nearsim_knn_capacity capacity = {references, queries, engine->bits * engine->dimensions, 1,
                                                  1};
    return nearsim_knn_plan_exact(engine, base, &capacity);
}

/* Fills `points` or `queries`. */
static inline void nearsim_knn_put_rows(const struct nearsim_knn* engine, const uint32_t* coordinates,
                                        uint64_t rows, uint8_t* buffer) {
    const uint64_t size = nearsim_knn_coordinate_bytes(engine), count = rows * engine->dimensions;
    for (uint64_t i = 0; i < count; ++i) {
        for (uint64_t byte = 0; byte < size; ++byte) *buffer++ = (uint8_t)(coordinates[i] >> 8 * byte);
    }
}

/* Increases `widths`, initially 0, to the bit widths of these points. Call it for the references and the
 * queries. The planes depend on the widths: rebuild them if later queries increase a width. */
static inline void nearsim_knn_widen(const struct nearsim_knn* engine, const uint32_t* coordinates,
                                     uint64_t rows, uint8_t* widths) {
    for (uint64_t row = 0; row < rows; ++row) {
        for (uint64_t d = 0; d < engine->dimensions; ++d, ++coordinates) {
            while (widths[d] < engine->bits && *coordinates >> widths[d] != 0) ++widths[d];
        }
    }
}

/* Fills `planes`; not needed if the engine sorts the references. `widths` is read only if `dimension_wise` is
 * set. */
static inline void nearsim_knn_put_planes(const struct nearsim_knn* engine, const uint32_t* coordinates,
                                          uint64_t rows, const uint8_t* widths, uint8_t* buffer) {
    const uint64_t lanes = engine->lanes, dimensions = engine->dimensions;
    for (uint64_t first = 0; first < rows; first += lanes) {
        const uint64_t used = rows - first < lanes ? rows - first : lanes;
        for (uint64_t bit = engine->bits; bit-- > 0;) {
            for (uint64_t d = 0; d < dimensions; ++d) {
                if (engine->dimension_wise != 0 && widths[d] <= bit) continue;
                for (uint64_t low = 0; low < lanes; low += 8) {
                    uint32_t byte = 0;
                    for (uint64_t lane = low; lane < low + 8 && lane < used; ++lane)
                        byte |= (coordinates[(first + lane) * dimensions + d] >> bit & 1) << (lane - low);
                    *buffer++ = (uint8_t)byte;
                }
            }
        }
    }
}

/* Configures a search with new references. For predictions, set NEARSIM_KNN_REG_PREDICTIONS_ADDRESS
 * afterwards. */
static inline void nearsim_knn_set_job(const struct nearsim_device* device,
                                       const struct nearsim_knn_buffers* buffers, uint64_t references,
                                       uint64_t queries) {
    nearsim_write(device, NEARSIM_KNN_REG_PLANES_ADDRESS, buffers->planes);
    nearsim_write(device, NEARSIM_KNN_REG_POINTS_ADDRESS, buffers->points);
    nearsim_write(device, NEARSIM_KNN_REG_WIDTHS_ADDRESS, buffers->widths);
    nearsim_write(device, NEARSIM_KNN_REG_REFERENCE_COUNT, references);
    nearsim_write(device, NEARSIM_KNN_REG_QUERIES_ADDRESS, buffers->queries);
    nearsim_write(device, NEARSIM_KNN_REG_QUERY_COUNT, queries);
    nearsim_write(device, NEARSIM_KNN_REG_RESULTS_ADDRESS, buffers->results);
    nearsim_write(device, NEARSIM_KNN_REG_VALUES_ADDRESS, buffers->values);
    nearsim_write(device, NEARSIM_KNN_REG_PREDICTIONS_ADDRESS, 0);
    nearsim_write(device, NEARSIM_KNN_REG_INDICES_ADDRESS, buffers->indices);
    nearsim_write(device, NEARSIM_KNN_REG_BOXES_ADDRESS, buffers->boxes);
    nearsim_write(device, NEARSIM_KNN_REG_QUERY_ORDER_ADDRESS, buffers->query_order);
    nearsim_write(device, NEARSIM_KNN_REG_WORK_ADDRESS, buffers->work);
    nearsim_write(device, NEARSIM_KNN_REG_INDEX_READY, 0);
}

#endif
