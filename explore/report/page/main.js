function showReport({sweep, runs, presets}) {
    try {
        if (sweep) showSweep(sweep, presets);
        else if (runs.length > 1) showComparison(runs, presets);
        else showRun(runs[0], presets);
    } catch (error) {
        add("p", "warning", `The rest of this report cannot be drawn: ${error.message}`);
        throw error;
    }
    // Each chart took its size while the page was still growing.
    for (const chart of document.querySelectorAll(".chart")) Plotly.Plots.resize(chart);
}
