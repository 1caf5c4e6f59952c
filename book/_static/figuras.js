// Dibuja las figuras de Plotly que book/_ext/offline.py deja en la página.
const PLOTLY_MIN_WIDTH = 520; // con menos, los rótulos se pisan: la figura se dibuja así y se reduce entera

window.addEventListener("load", () => {
  const drawn = [...document.querySelectorAll(".figura-plotly")].map(async (box) => {
    const { data, layout } = JSON.parse(box.querySelector("script").textContent);
    const canvas = box.appendChild(document.createElement("div"));
    const height = layout.height ?? 450;
    const fit = () => {
      const width = Math.max(box.clientWidth, PLOTLY_MIN_WIDTH);
      const scale = box.clientWidth / width;
      canvas.style.cssText = `width: ${width}px; transform: scale(${scale})`;
      box.style.cssText = `height: ${scale * height}px; --ancho: ${width}; --alto: ${height}`;
      return { width, height };
    };
    // Sin dragmode, deslizar el dedo desplaza la página en vez de recortar los ejes.
    await Plotly.newPlot(canvas, data, { ...layout, dragmode: false, ...fit() }, { displayModeBar: false });
    // Se vigila la caja, y no la ventana: la columna también cambia al abrir o cerrar el índice.
    new ResizeObserver(() => requestAnimationFrame(() => Plotly.relayout(canvas, fit()))).observe(box);
  });
  window.figurasListas = Promise.all(drawn);
});
