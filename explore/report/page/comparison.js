// The report that compares several runs.

/** `items` are maps from figures to values; each gets a bar that is split by block. */
function addBlockStacks(labels, items, note) {
    for (const [title, figure] of [["Energy by block", "energy_pj"], ["Area by block", "area_mm2"]]) {
        const pattern = new RegExp(`^blocks\\.([^.]+)\\.${figure}$`);
        const names = distinct(items.flatMap(item => [...item.keys()].filter(name => pattern.test(name) && item.get(name) !== null)));
        if (names.length === 0) continue;
        const total = name => items.reduce((sum, item) => sum + (item.get(name) ?? 0) / (item.get(figure) || 1), 0);
        // Past the number of colours, the smallest blocks go together.
        const small = names.length > COLOURS.length ? [...names].sort((a, b) => total(b) - total(a)).slice(COLOURS.length - 1) : [];
        const parts = names.filter(name => !small.includes(name))
            .map(name => [name.match(pattern)[1], items.map(item => item.get(name))]);
        if (small.length > 0) {
            parts.push(["others", items.map(item => small.reduce((sum, name) => sum + (item.get(name) ?? 0), 0))]);
        }
        plotBars(addCard(title, {note}), figure, labels, parts);
    }
}

function addFigureBars(labels, figures, names, first) {
    const card = addCard("");
    const draw = () => {
        card.firstChild.textContent = capitalised(nameOf(menu.value));
        plotBars(card, menu.value, labels, [[nameOf(menu.value), figures.map(each => each.get(menu.value))]]);
    };
    const menu = choice(choices(card), "figure", names, first, draw);
    draw();
}

function addComparedTraces(runs) {
    const curves = runs.filter(run => run.power).map(({name, power}) => {
        const blocks = Object.values(power.blocks);
        return [name, power.edges_ns, power.edges_ns.slice(1).map((_, i) => blocks.reduce((sum, row) => sum + row[i], 0))];
    });
    if (curves.length > 0) plotOverTime(addCard("Power over time"), "power_mw", curves);
    const counters = runs.map(run => new Map([false, true].flatMap(stalls => cycleCounters(run.summary, stalls))));
    const names = distinct(counters.flatMap(each => [...each.keys()].filter(name => each.get(name) > 0)));
    if (names.length === 0) return;
    plotBars(addCard("Cycles by activity and stall"), "cycles", runs.map(run => run.name),
             names.map(name => [nameOf(name.slice(0, -7)), counters.map(each => each.get(name))]));
}

function addComparedTable(labels, figures, names) {
    const rows = names.filter(name => !name.startsWith("blocks.")).map(name => {
        const first = figures[0].get(name);
        return [nameOf(name), ...figures.map((each, i) => {
            const value = each.get(name);
            const ratio = i > 0 && first > 0 && value > 0 && value !== first ? ` (${Number((value / first).toPrecision(3))}×)` : "";
            return shown(name, value) + ratio;
        })];
    });
    addCard("Figures", {wide: true, note: "In brackets, the ratio to the first run."}).append(table(["figure", ...labels], rows));
}

function showComparison(runs, presets) {
    const labels = runs.map(run => run.name);
    const figures = runs.map(run => flatten(run.summary));
    const names = distinct(figures.flatMap(each => [...each.keys()].filter(name => typeof each.get(name) === "number")));
    addHeader(`Comparison of ${runs.length} runs`, labels.join(" · "));
    for (const {name, summary} of runs) {
        for (const warning of summary.warnings ?? []) add("p", "warning", `Warning, ${name}: ${warning}`);
    }
    for (const first of HEADLINES.filter(name => names.includes(name)).slice(0, 4)) addFigureBars(labels, figures, names, first);
    addBlockStacks(labels, figures);
    addComparedTraces(runs);
    for (const {name, summary} of runs) {
        if (summary.confusion) addConfusion(summary.confusion, `Confusion matrix: ${name}`);
    }
    addComparedTable(labels, figures, names);
    addSources(runs.flatMap(run => sourcesOfRun(run, presets)));
    for (const run of runs.filter(each => each.scenario)) addFolded(`Scenario: ${run.name}`, element("pre", "", run.scenario));
}
