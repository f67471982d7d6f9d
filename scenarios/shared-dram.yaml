# A kNN engine without a scratchpad and a DistriHD classifier on one DDR4 channel. The summary reports each
# accelerator's slowdown relative to exclusive use of the channel.
version: 1
pipeline: knn
k: 8
data:
  reference: {generate: {kind: lidar, frame: 0}}
  queries: {generate: {kind: lidar, frame: 1}, limit: 50}
system:
  clock: 500 MHz
  blocks:
    knn: {type: knn_controller}
    array: {type: bdu_array, prefetch: 4}
    topk: {type: topk}

    distrihd:
      type: classifier_controller
      workload:
        pipeline: distrihd
        data:
          train:
            path: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
            labels: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
            limit: 10000
          test:
            path: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
            labels: /usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz
        model: {budget: 75 kbit}
        training: {rule: online, engine: host}
    pool: {type: max_pool}
    thermometer: {type: thermometer}
    encoder: {type: address_encoder}
    votes: {type: vote_memory}
    argmax: {type: argmax}
    results: {type: result_buffer}

    bus: {type: interconnect}
    dram: {preset: ddr4_2400}
  connect:
    - [knn.array, array.control]
    - [knn.topk, topk.control]
    - [array.out, topk.in]
    - [knn.dma, bus.in]
    - [array.memory, bus.in]

    - [distrihd.out, pool.in]
    - [pool.out, thermometer.in]
    - [thermometer.out, encoder.in]
    - [encoder.out, votes.in]
    - [votes.out, argmax.in]
    - [argmax.out, results.in]
    - [distrihd.results, results.drain]
    - [distrihd.dma, bus.in]

    - [bus.out, dram.in]
