// Goes into a report before its own scripts. It watches the page load, uses it, and leaves what it saw as JSON.
{
    const seen = {errors: [], requests: [], charts: {}};
    addEventListener("error", event => seen.errors.push(event.message ?? "a resource failed"), true);
    addEventListener("unhandledrejection", event => seen.errors.push(String(event.reason)));
    // The page's policy blocks every request, so an attempt shows here.
    addEventListener("securitypolicyviolation", event => seen.requests.push(event.blockedURI));
    for (const name of ["error", "warn"]) console[name] = (...words) => seen.errors.push(words.join(" "));
    window.alert = () => seen.errors.push("alert");

    const lookAt = async chart => {
        const {format} = chart._context.toImageButtonOptions;
        const picture = await Plotly.toImage(chart, {format});
        const heat = chart.data[0].type === "heatmap";
        Plotly.Fx.hover(chart, [{curveNumber: 0, pointNumber: heat ? [0, 1] : 0}]);
        await new Promise(resolve => setTimeout(resolve, 100));
        return {
            marks: chart.querySelectorAll(".cartesianlayer :is(.point, .js-line, .hm image)").length,
            texts: [...chart.querySelectorAll("text")].map(text => text.textContent),
            tooltip: chart.querySelector(".hoverlayer").textContent,
            saves_as: picture.match(/^data:([^,;]*)/)[1],
            sum_x: chart.data.flatMap(trace => trace.x ?? []).reduce((sum, x) => sum + x, 0),
        };
    };

    addEventListener("load", async () => {
        try {
            for (const chart of document.querySelectorAll(".chart")) {
                seen.charts[chart.parentNode.querySelector("h3").textContent] = await lookAt(chart);
            }
            seen.text = document.querySelector("main").textContent;
            for (const menu of [...document.querySelectorAll("select")].slice(0, 3)) {
                menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
                menu.dispatchEvent(new Event("change"));
            }
        } catch (error) {
            seen.errors.push(error.stack);
        }
        seen.foreign_elements = document.querySelectorAll("img, main script, main b:not(.tile > b)").length;
        seen.requests.push(...performance.getEntriesByType("resource").map(entry => entry.name));
        document.head.replaceChildren();
        document.body.textContent = JSON.stringify(seen)
            .replace(/[<>&\u00a0]/g, letter => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
    });
}
