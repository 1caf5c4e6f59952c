// Dibuja las figuras de Plotly que book/_ext/offline.py deja en la página.
const PLOTLY_MIN_WIDTH = 520; // con menos, los rótulos se pisan: la figura se dibuja así y se reduce entera

window.addEventListener("load", () => {
  const drawn = [...document.querySelectorAll(".figura-plotly")].map((box) => {
    const figure = JSON.parse(box.querySelector("script").textContent);
    const canvas = box.appendChild(document.createElement("div"));
    const height = figure.layout.height ?? 450;
    const resize = () => {
      const width = Math.max(box.clientWidth, PLOTLY_MIN_WIDTH);
      const scale = box.clientWidth / width;
      canvas.style.cssText = `width: ${width}px; height: ${height}px; transform: scale(${scale})`;
      box.style.height = `${scale * height}px`;
    };
    resize();
    window.addEventListener("resize", resize);
    return Plotly.newPlot(canvas, { ...figure, config: { responsive: true, displayModeBar: false } });
  });
  window.figurasListas = Promise.all(drawn);
});
