// Maps are plain charts in metres, so they need no tiles.
const [BLUE, ORANGE, , VERMILION] = PALETTE;
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("%{", "&#37;{");

function groundTraces({ rings, density, centres }) {
  const joined = (axis) => rings.flatMap((ring) => [...ring[axis], null]);
  const places = Object.entries(centres);
  return [
    {
      ...density, type: "heatmap", zmin: 0, zmax: 9, showscale: false, hoverinfo: "skip",
      colorscale: [[0, "rgba(86,99,113,0)"], [0.1, "rgba(86,99,113,.14)"], [1, "rgba(86,99,113,.6)"]],
    },
    { x: joined(0), y: joined(1), mode: "lines", line: { color: "#b4bdc7", width: 0.8 }, hoverinfo: "skip" },
    {
      x: places.map(([, at]) => at[0]), y: places.map(([, at]) => at[1]), text: places.map(([name]) => plain(name)),
      mode: "markers", marker: { opacity: 0, size: 12 }, hoverinfo: "text",
    },
  ];
}

function scaleBar(view) {
  const rough = Math.max(...view.map(([low, high]) => high - low)) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const metres = power * [5, 2, 1].find((step) => step * power <= rough);
  const [x, y] = [view[0][0], view[1][0] + rough / 5];
  const label = metres < 1000 ? `${metres} m` : `${metres / 1000} km`;
  return {
    x: [x + rough / 5, x + rough / 5 + metres], y: [y, y], text: ["", ` ${label}`], mode: "lines+text",
    textposition: "middle right", line: { color: "#1c2733", width: 2 }, hoverinfo: "skip",
  };
}

const GROUND = DATA.ground ? groundTraces(DATA.ground) : [];

// The ranges of x and y that show these points.
function viewOf(points) {
  const ranges = [0, 1].map((axis) => [Math.min, Math.max].map((edge) => edge(...points.map((point) => point[axis]))));
  const margin = Math.max(300, ...ranges.map(([low, high]) => 0.08 * (high - low)));
  return ranges.map(([low, high]) => [low - margin, high + margin]);
}

// `traces` and `shown`, the points to keep in view, are called only where there is a map.
function drawMap(name, traces, shown) {
  const map = document.getElementById(`${name}-map`);
  if (!map) return;
  const view = shown().length ? viewOf(shown()) : DATA.ground.view;
  const [across, up] = view.map((range) => ({ range: [...range], visible: false }));
  const layout = {
    template: LOOK, margin: { l: 0, r: 0, t: 0, b: 0 }, showlegend: false, hovermode: "closest", uirevision: String(view),
    modebar: { bgcolor: "#fff", color: "#566371", activecolor: "#1c2733" },
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "pan",
    xaxis: across, yaxis: { ...up, scaleanchor: "x" },
  };
  const config = {
    responsive: true, displaylogo: false, showTips: false, displayModeBar: true, doubleClick: "reset",
    modeBarButtons: [["zoomIn2d", "zoomOut2d", "resetScale2d"]],
  };
  Plotly.react(map, [...GROUND.map((trace) => ({ ...trace })), scaleBar(view), ...traces()], layout, config);
}

// Each leg bows to its right, so that the two directions between districts stay apart.
function arrow(stops, width, color, text, opacity = 0.7) {
  const [x, y, sizes] = [[stops[0][0]], [stops[0][1]], [0]];
  stops.slice(1).forEach(([x1, y1], leg) => {
    const [x0, y0] = stops[leg];
    for (let step = 1; step <= 11; step++) {
      const along = step / 12, bow = 0.5 * along * (1 - along);
      x.push(x0 + along * (x1 - x0) + bow * (y1 - y0));
      y.push(y0 + along * (y1 - y0) - bow * (x1 - x0));
      sizes.push(step === 11 ? 9 + 1.8 * width : 0);
    }
  });
  return {
    x, y, text: plain(text), hoverinfo: "text", mode: "lines+markers", opacity, line: { color, width },
    marker: { symbol: "arrow", angleref: "previous", size: sizes, color, opacity: 1, line: { width: 0 } },
  };
}
