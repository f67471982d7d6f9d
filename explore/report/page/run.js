// The report of one run.

function addBlockBars(summary) {
    const names = Object.keys(summary.blocks ?? {});
    if (names.length === 0) return;
    const each = key => names.map(name => summary.blocks[name][key]);
    plotBars(addCard("Energy by block"), "energy_pj", names,
             [["dynamic", each("dynamic_energy_pj")], ["leakage", each("leakage_energy_pj")]]);
    plotBars(addCard("Area by block"), "area_mm2", names, [["area", each("area_mm2")]]);
}

/** `curves` are [name, edges in ns, a value between each two edges]. */
function plotOverTime(card, figure, curves, stacked) {
    const time = scaleFor("time_ns", curves.map(([, edges]) => edges[edges.length - 1]));
    const scale = scaleFor(figure, curves.flatMap(([, , values]) => values));
    const traces = curves.map(([name, edges, values]) => {
        const held = [...values, values[values.length - 1]];
        return {
            name: shortened(name), mode: "lines", x: edges.map(time.of), y: held.map(scale.of),
            line: {shape: "hv", width: stacked ? 0.5 : 1.5}, ...(stacked && {stackgroup: "all"}),
            hovertext: held.map((value, i) => tooltip([`${name}: ${shown(figure, value)}`,
                                                       `at ${shown("time_ns", edges[i])}`])),
        };
    });
    plot(card, traces, {xaxis: axis(`simulated ${time.title}`), yaxis: axis(scale.title, {rangemode: "tozero"}),
                        showlegend: true});
}

function addTraces(run) {
    const curves = trace => Object.entries(trace.blocks).map(([name, values]) => [name, trace.edges_ns, values]);
    if (run.power) plotOverTime(addCard("Power over time"), "power_mw", curves(run.power), true);
    if (run.utilisation) plotOverTime(addCard("Utilisation over time"), "utilisation", curves(run.utilisation));
}

/** Counters of cycles, less those that sum others or count each lane. */
function cycleCounters(report, stalls) {
    return Object.entries(report.counters ?? {}).filter(([name]) =>
        name.endsWith("_cycles") && !["job_cycles", "stall_cycles", "lane_bit_cycles"].includes(name) &&
        name.endsWith("_stall_cycles") === stalls);
}

function addCycles(report) {
    const bars = (card, counters) => plotBars(card, "cycles", counters.map(([name]) => nameOf(name.slice(0, -7))),
                                              [["cycles", counters.map(([, count]) => count)]]);
    const [work, stalls] = [cycleCounters(report, false), cycleCounters(report, true)];
    if (work.length > 0) bars(addCard("Cycles by activity"), work);
    if (stalls.some(([, count]) => count > 0)) bars(addCard("Stalls by cause"), stalls);
    else if (stalls.length > 0) addCard("Stalls by cause", {note: "No cycle of this run was lost to a stall."});
}

function addWorkload(report) {
    addCycles(report);
    if (report.confusion) addConfusion(report.confusion);
    const rows = [...flatten({metrics: report.metrics, data: report.data, verification: report.verification})];
    const lines = rows.map(([name, value]) => element("div", "", nameOf(name), element("span", "", shown(name, value))));
    addCard("Figures", {wide: true}).append(element("div", "figures", ...lines));
}

/** `sources` maps each priced item to one source or to several. */
function addSources(sources) {
    const items = new Map();
    for (const [item, given] of sources) {
        for (const source of [given].flat()) items.set(source, distinct([...(items.get(source) ?? []), item]));
    }
    if (items.size === 0) return;
    addCard("Sources of the prices", {wide: true})
        .append(table(["item", "source"], [...items].map(([source, names]) => [names.join(", "), source])));
}

/** A DRAM's currents are in its preset, which names their source. */
function presetSources(presets, isUsed) {
    return Object.entries(presets).filter(([name]) => isUsed(name)).map(([name, notes]) => [`preset ${name}`, notes]);
}

function sourcesOfRun({summary, scenario = ""}, presets) {
    return [...Object.entries(summary.price_sources ?? {}),
            ...presetSources(presets, name => scenario.includes(`preset: ${name}\n`))];
}

function addPrices(summary) {
    const sources = Object.entries(summary.price_sources ?? {});
    const rows = Object.entries(summary.blocks ?? {}).flatMap(([name, block]) =>
        Object.entries(block.action_prices ?? {}).map(([action, {energy_pj: price, basis}]) => {
            const used = sources.filter(([item]) => basis.split(/\W+/).includes(item));
            const origin = used.map(([item, source]) => `${item}: ${source}`).join("\n");
            return [name, action, shown("", block.actions[action]), shown("energy_pj", price),
                    shown("energy_pj", price * block.actions[action]),
                    origin ? element("details", "", element("summary", "basis", basis), origin)
                           : `${basis}, from this block's preset or keys`];
        }));
    if (rows.length === 0) return;
    addCard("Prices", {wide: true, note: "Each action's count and price. Open a basis to see the sources of its items."})
        .append(table(["block", "action", "count", "price", "energy", "basis"], rows));
}

function showRun(run, presets) {
    const {summary} = run;
    const figures = flatten(summary);
    const setting = summary.clock_mhz ? `, ${shown("clock_mhz", summary.clock_mhz)}, ${summary.timing} timing` : "";
    const bottleneck = summary.bottleneck ? ` Bottleneck: ${summary.bottleneck}.` : "";
    addHeader(run.name, `A nearsim run: pipeline ${summary.pipeline}${setting}.${bottleneck}`);
    addTiles(HEADLINES.filter(name => figures.get(name) && !(name.startsWith("host.") && summary.cycles))
        .map(name => [nameOf(name), shown(name, figures.get(name))]));
    for (const warning of summary.warnings ?? []) add("p", "warning", `Warning: ${warning}`);
    if (!summary.workloads) addNvmExperiments(run.tables, "");
    addBlockBars(summary);
    addTraces(run);
    for (const [name, report] of Object.entries(summary.workloads ?? {"": summary})) {
        if (name) add("h2", "", name);
        if (name) addNvmExperiments(run.tables, name);
        addWorkload(report);
    }
    addPrices(summary);
    if (summary.blocks) addSources(sourcesOfRun(run, presets));
    if (run.scenario) addFolded("Scenario", element("pre", "", run.scenario));
}
