"""La página de los datos: qué se leyó y qué columnas se usan."""

from dataclasses import replace

import streamlit as st

from rbmlib.lab import state
from rbmlib.lab.dataset import Dataset
from rbmlib.lab.messages import notice, preview
from rbmlib.lab.sources import current_dataset


def data_page() -> None:
    """Deja en la sesión la tabla elegida, o ninguna."""
    st.write("Elige una tabla y comprueba que se leyó bien. Después pasa a «RBM» o a «Red bayesiana», a la izquierda.")
    chosen = None
    try:
        dataset = current_dataset()
        chosen = dataset and choose_columns(dataset)
    finally:
        state.put("dataset", chosen)


def choose_columns(dataset: Dataset) -> Dataset | None:
    """Muestra la tabla y la devuelve con las columnas que elija el usuario, si queda alguna."""
    notice(f"{dataset.name}: {len(dataset.table)} filas y {dataset.table.shape[1]} columnas.")
    preview(dataset.table)
    st.subheader("Columnas", anchor=False)
    chosen = state.control(
        st.multiselect,
        "Columnas que usarán los modelos",
        f"columns_{dataset.digest}",
        dataset.columns,
        options=dataset.columns,
        placeholder="Elige al menos una",
    )
    for name, reason in dataset.excluded.items():
        st.text(f"«{name}» queda fuera porque {reason}.")
    st.caption(
        "Las fechas y los identificadores no ayudan con una fila nueva, y se descartan. Una cédula parece "
        "una cantidad, y el nombre de un cliente con varias filas, una categoría: quítalos tú."
    )
    st.dataframe(dataset.describe(), hide_index=True, height=38 + 35 * min(dataset.table.shape[1], 15))
    if not chosen:
        st.warning("Hace falta al menos una columna disponible.")
        return None
    return replace(dataset, columns=[name for name in dataset.columns if name in chosen])
