// Charts are drawn as they come into view, so that a page with hundreds of them opens at once.
const PAPER_WIDTH = 640;
const AXIS = { gridcolor: "#eceef1", linecolor: "#c5ccd3", zerolinecolor: "#c5ccd3", automargin: true };
const LOOK = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1c2733" },
    colorway: PALETTE,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    margin: { l: 8, r: 8, t: 28, b: 8 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    hoverlabel: { bgcolor: "#fff", bordercolor: "#c5ccd3", font: { color: "#1c2733" } },
    xaxis: AXIS,
    yaxis: AXIS,
  },
};
const charts = [...document.querySelectorAll(".chart")];

function drawChart(chart, width) {
  if (chart.data) return Promise.resolve(chart);
  const figure = JSON.parse(chart.querySelector("script").textContent);
  // A finger on a chart should scroll the page.
  const touch = matchMedia("(pointer: coarse)").matches ? { dragmode: false } : {};
  return Plotly.newPlot(chart, {
    ...figure,
    layout: { ...figure.layout, ...touch, template: LOOK, width },
    config: { responsive: true, displayModeBar: false, showTips: false, ...figure.config },
  });
}

const watcher = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => drawChart(entry.target)),
  { rootMargin: "400px" },
);
charts.forEach((chart) => watcher.observe(chart));

addEventListener("beforeprint", () => {
  for (const chart of charts.filter((chart) => !chart.closest("details:not([open])"))) {
    if (chart.data) Plotly.relayout(chart, { width: PAPER_WIDTH });
    else drawChart(chart, PAPER_WIDTH);
  }
});
addEventListener("afterprint", () => {
  for (const chart of charts.filter((chart) => chart.data)) Plotly.relayout(chart, { width: null, autosize: true });
});

// A link to something folded away unfolds it.
function unfold() {
  const target = document.getElementById(location.hash.slice(1));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}
addEventListener("hashchange", unfold);
unfold();
